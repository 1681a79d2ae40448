// Calls to the server.
import { query } from "./dom.js";

export async function call(path, parameters = {}, body = undefined) {
  const token = sessionStorage.getItem("token");
  const headers = { ...(token && { authorization: `Bearer ${token}` }), ...(body && { "content-type": "application/json" }) };
  const method = body ? "POST" : "GET";
  const response = await fetch(`api/${path}?${query(parameters)}`, { method, headers, body: JSON.stringify(body) });
  if (response.ok) return parameters.format === "csv" ? response.blob() : response.json();
  const { cause, remedy } = await response.json();
  throw Object.assign(new Error(`${cause}\n${remedy}`), { status: response.status });
}

export const sourceNames = async () => ["", ...(await call("sources")).map((source) => source.name)];
