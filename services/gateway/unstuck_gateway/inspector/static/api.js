export class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

// A pasted token often brings quotation marks or invisible characters with it.
export const tidyToken = (pasted) =>
  pasted.replace(/[\p{Cc}\p{Cf}]/gu, "").replace(/^[\s“”„‘’]+|[\s“”„‘’]+$/g, "").replace(/^(["'`])(.+)\1$/, "$2");

// A header holds bytes, and fetch throws on any character that is not one.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

export async function api(path, body, { seconds = 10, method = body ? "POST" : "GET" } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${asBytes(token)}` }) };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(seconds * 1000) });
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Refused(response.status, problem.detail ?? `The server answered ${response.status}.`);
}

// For what may read many conversations.
export const slowly = (path) => api(path, null, { seconds: 300 });
