// Where the reader was in each view that this tab has shown. It outlasts a reload, and stays out of the address.

/**
 * `limit` and `through` say how far "Show more" has got, and `typed` and `first` what was tried.
 * @typedef {{top?: number, limit?: number, through?: string, typed?: string, first?: boolean}} Place
 */

const maxPlaces = 100;

/** @type {Map<string, Place>} */
const places = new Map(JSON.parse(sessionStorage.getItem("places") ?? "[]"));

/** @param {string} key */
export const placeOf = (key) => places.get(key) ?? {};

/** @param {string} key @param {Place} changes */
export function keepPlace(key, changes) {
  const place = { ...placeOf(key), ...changes };
  places.delete(key); // so that the latest is last
  places.set(key, place);
  sessionStorage.setItem("places", JSON.stringify([...places].slice(-maxPlaces)));
}

/** Props for a scroller that comes back where it was. The first time, it shows what a search has led to.
 * @param {string} key */
export function keepingPlace(key) {
  return {
    key,
    onscroll: (/** @type {{target: HTMLElement}} */ { target }) => {
      if (target.isConnected) keepPlace(key, { top: target.scrollTop });
    },
    shown: (/** @type {HTMLElement} */ node) => {
      const { top } = placeOf(key);
      if (top === undefined) showMatch(node);
      else node.scrollTop = top;
    },
  };
}

/** @param {HTMLElement} scroller */
function showMatch(scroller) {
  scroller.querySelector(".turn[aria-current=true]")?.scrollIntoView();
  const match = scroller.querySelector("[data-match] mark") ?? scroller.querySelector("[data-match]");
  const isFar = match && match.getBoundingClientRect().top > innerHeight * 0.7;
  if (isFar) match.scrollIntoView({ block: "center" });
}
