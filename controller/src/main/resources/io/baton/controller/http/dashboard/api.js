const TOKEN = "baton-token";

/** The controller answered, and said no. */
export class Refusal extends Error {
  constructor(body) {
    super(body.message);
    this.code = body.error;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** Says whether it could be a token at all. A header can carry no other characters. */
export function setToken(token) {
  const printable = /^[ -~]+$/.test(token);
  if (printable) sessionStorage.setItem(TOKEN, token);
  return printable;
}

/** A failure, for people. The browser's own words tell them nothing. */
export function explain(failure) {
  if (failure instanceof Refusal) return failure.message;
  return failure.name === "TimeoutError" ? "The controller does not answer in time" : "No connection to the controller";
}

/** The standalone group that the page shows, if its address names one. */
export const group = new URLSearchParams(location.search).get("group");

/** Gets a resource of the cluster or group or, given a body, posts to it. */
export const request = (path, body) =>
  requestRoot(group ? `groups/${encodeURIComponent(group)}/${path}` : path, body);

export async function requestRoot(path, body) {
  const token = sessionStorage.getItem(TOKEN);
  const response = await fetch(`v1/${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(body ? 60_000 : 15_000),
  });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

/** Runs a task again and again, never twice at once. */
export async function every(millis, task, onFailure) {
  for (;;) {
    await task().catch(onFailure);
    await new Promise((resolve) => setTimeout(resolve, millis));
  }
}
