// The server.

// The token leaves the address bar. Storage is for this origin alone, where a cookie would go to every port.
function takeToken() {
  if (location.hash === "") return;
  localStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", location.pathname + location.search);
}
takeToken();
addEventListener("hashchange", takeToken);

/** Unreachable means that the server has said nothing about the request itself. */
export class Unreachable extends Error {}

/** @param {string} route @param {object} request @returns {Promise<any>} */
export async function call(route, request = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const body = JSON.stringify(request);
  const response = await fetch(`/api/${route}`, { method: "POST", headers, body }).catch(() => {
    throw new Unreachable("The page has lost its server. Run “memorize ui” again.");
  });
  if (response.status === 401) throw new Unreachable("Open the whole address that “memorize ui” printed.");
  const reply = await response.json().catch(() => {
    throw new Error(`The server answered ${response.status}.`);
  });
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
