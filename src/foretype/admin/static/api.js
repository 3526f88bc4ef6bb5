// Calls the admin API. The API key is kept in this tab's sessionStorage, and is sent in a header. The console uses no
// cookie, so another site can't forge a request with the owner's credentials (CSRF).

import { inConsoleWords } from "./wording.js";

export const session = {
  get key() { return sessionStorage.getItem("admin-key") },
  set key(value) { value ? sessionStorage.setItem("admin-key", value) : sessionStorage.removeItem("admin-key") },
  isPrivate: false,
  get collection() { return sessionStorage.getItem("collection") },
  set collection(value) { sessionStorage.setItem("collection", value) },
};

export class Refusal extends Error {
  constructor(status, cause) {
    super(inConsoleWords(cause ?? "The server does not answer."));
    this.status = status;
  }
}

function address(path, parameters) {
  const pairs = Object.entries({ collection: session.collection, ...parameters });
  const given = pairs.flatMap(([name, value]) => [value].flat().map((each) => [name, each])).filter(([, each]) => each || each === 0);
  return `../api/v1/${path}?${new URLSearchParams(given)}`;
}

async function request(method, path, parameters, body) {
  const headers = { authorization: `Bearer ${session.key}`, "content-type": "application/json" };
  const reply = await fetch(address(path, parameters), { method, headers, body: body && JSON.stringify(body) }).catch(() => null);
  if (!reply?.ok) throw new Refusal(reply?.status, (await reply?.json().catch(() => null))?.error);
  return reply;
}

export const get = async (path, parameters) => (await request("GET", path, parameters)).json();
export async function post(path, body, parameters) {
  const reply = await request("POST", path, parameters, body);
  return reply.status === 204 ? null : reply.json();
}
export const patch = (path, body) => request("PATCH", path, {}, body);
export const remove = (path, parameters) => request("DELETE", path, parameters);

export async function download(path, parameters, name, method = "GET") {
  const href = URL.createObjectURL(await (await request(method, path, parameters)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Uploads a file, calling `onSent` with the fraction sent so far. It uses XMLHttpRequest, because fetch can't report an
// upload's progress.
export const upload = (path, file, parameters, onSent = () => {}) =>
  new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    sending.open("POST", address(path, { ...parameters, filename: file.name.slice(-80) }));
    sending.setRequestHeader("authorization", `Bearer ${session.key}`);
    sending.upload.onprogress = (event) => onSent(event.loaded / event.total);
    sending.onloadend = () =>
      sending.status === 200 ? resolve(sending.response) : reject(new Refusal(sending.status, sending.response?.error));
    sending.send(file);
  });
