"""Stored vectors, and the vector index of each source and collection.

A vector is stored with the hash of the text that it encodes, so an edited node's vector is known to be stale.
"""

from collections.abc import Iterable, Iterator, Sequence

from ontokin.progress import Advance
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation, Live
from ontokin.store import staging
from ontokin.store.connection import Connection, Transaction
from ontokin.store.writer import Writer

_INDEX_PREFIXES: dict[str, str] = {Holding.SOURCE: "ontokin_vectors_", Holding.COLLECTION: "ontokin_documents_"}
_BATCH = 1_000
_DROP_INDEX = "DROP INDEX $name IF EXISTS"


def index_name(generation: Generation) -> str:
    return _INDEX_PREFIXES[generation.holding] + generation.name


def read_hashes(connection: Connection, generation: Generation) -> list[tuple[str, str, int | None]]:
    """Each concept's id and element id, and the hash beside its vector."""
    return connection.read(f"""MATCH (c:{generation.label}:{generation.permanent}) RETURN toString(c.id), elementId(c),
        CASE WHEN c.embedding IS NOT NULL THEN c.embedding_of END""")


def read(connection: Connection, generation: Generation) -> Iterator[tuple[int, list[float]]]:
    query = f"""MATCH (c:{generation.label}) WHERE c.embedding_of IS :: INTEGER NOT NULL
        AND size(c.embedding) = $dimensions RETURN c.embedding_of, c.embedding"""
    with connection.session(fetch_size=_BATCH) as session:
        yield from ((row[0], row[1]) for row in session.run(query, dimensions=generation.dimensions))


def write(
    writer: Writer, generation: Generation, rows: Iterable[tuple[str, int, Sequence[float]]], advance: Advance
) -> None:
    """Rows are element id, hash and vector."""
    writer.declare(keys=("embedding", "embedding_of"))
    query = f"""UNWIND $rows AS row MATCH (c) WHERE elementId(c) = row[0] AND c:{generation.label}
        SET c.embedding_of = row[1] WITH c, row CALL db.create.setNodeVectorProperty(c, 'embedding', row[2])"""
    writer.write_batches(query, rows, _BATCH, advance)


def stage(
    writer: Writer, batch: Generation, rows: Iterable[tuple[str, int, Sequence[float]]], advance: Advance
) -> None:
    """As `write`, but each on a node of its own, from which `merge_some` moves it."""
    staging.begin(writer, batch, (), ["element"])
    query = f"""{staging.UNLESS_SWEPT} UNWIND $rows AS row
        CREATE (v:{batch.permanent}:{batch.label} {{element: row[0], embedding_of: row[1]}})
        WITH v, row CALL db.create.setNodeVectorProperty(v, 'embedding', row[2])"""
    writer.write_batches(query, rows, _BATCH, advance, token=batch.token)


def merge_some(tx: Transaction, batch: Generation, source: Generation, size: int) -> int:
    query = f"""MATCH (v:{batch.label}) WITH v LIMIT $size
        CALL (v) {{ MATCH (c) WHERE elementId(c) = v.element AND c:{source.label}
            SET c.embedding = v.embedding, c.embedding_of = v.embedding_of }}
        DELETE v RETURN count(*)"""
    count: int = tx.run(query, size=size).single(strict=True)[0]
    return count


def drop_index(writer: Writer, generation: Generation) -> None:
    writer.change_schema(_DROP_INDEX, name=index_name(generation))


def record_model(tx: Transaction, target: Generation, batch: Generation) -> None:
    query = "MATCH (g:OntokinSource {token: $token}) SET g.model = $model, g.dimensions = $dimensions"
    tx.run(query, token=target.token, model=batch.model, dimensions=batch.dimensions).consume()


def align_indexes(writer: Writer, live: Live) -> None:
    """Leaves one index for each generation with vectors, and no other."""
    wanted = {index_name(generation): generation for generation in live.values() if generation.model}
    query = """SHOW VECTOR INDEXES YIELD name, labelsOrTypes, options
        WHERE any(prefix IN $prefixes WHERE name STARTS WITH prefix)
        RETURN name, labelsOrTypes, options.indexConfig['vector.dimensions']"""
    for name, labels, dimensions in writer.connection.read(query, prefixes=list(_INDEX_PREFIXES.values())):
        if name in wanted and (labels, dimensions) == ([wanted[name].label], wanted[name].dimensions):
            del wanted[name]
        else:
            writer.change_schema(_DROP_INDEX, name=name)
    for name, generation in wanted.items():
        writer.change_schema(
            f"CREATE VECTOR INDEX $name IF NOT EXISTS FOR (c:{generation.label}) ON c.embedding"
            " OPTIONS {indexConfig: $options}",
            name=name,
            options={"vector.dimensions": generation.dimensions, "vector.similarity_function": "cosine"},
        )


def await_index(connection: Connection, generation: Generation) -> None:
    connection.read("CALL db.awaitIndex($name, 86400)", name=index_name(generation))


def write_points(
    writer: Writer, generation: Generation, rows: Iterable[tuple[str, Sequence[float]]], advance: Advance
) -> None:
    """Rows are element id and the concept's place in the semantic space."""
    writer.declare(keys=["semspace"])
    query = f"""UNWIND $rows AS row MATCH (c) WHERE elementId(c) = row[0] AND c:{generation.label}
        AND coalesce(c.semspace <> row[1], true) SET c.semspace = row[1]"""
    writer.write_batches(query, rows, _BATCH, advance)
