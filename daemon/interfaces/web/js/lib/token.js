// Where the access token is kept. A browser that blocks storage asks for it at each visit.

const KEY = "nightwatt-token";

/** Also removes it from the address, so that it stays out of bookmarks and shared links. */
export function takeLinkedToken() {
  if (!location.hash.startsWith("#token=")) return null;
  const token = typedToken(location.hash);
  history.replaceState(null, "", location.pathname);
  return token;
}

/** People paste the whole link as often as the token. */
export function typedToken(text) {
  const [, encoded] = text.match(/#token=(\S*)/) ?? [];
  return encoded === undefined ? text.trim() : decode(encoded);
}

export const storedToken = () => withStorage((storage) => storage.getItem(KEY));
export const storeToken = (token) => withStorage((storage) => storage.setItem(KEY, token));
export const forgetToken = () => withStorage((storage) => storage.removeItem(KEY));

// Unlike decodeURIComponent, this does not throw at a stray percent sign.
const decode = (text) => new URLSearchParams(`token=${text.replaceAll("+", "%2B")}`).get("token");

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
