FROM python:3.12-slim
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY ontokin ontokin
RUN pip install --no-cache-dir . && useradd --create-home ontokin
USER ontokin
WORKDIR /home/ontokin
EXPOSE 8000
CMD ["ontokin", "serve", "--host", "0.0.0.0"]
