/** GET `path` or, with a `body`, POST it as JSON. Throws an Error with the server's message. */
export async function fetchJson(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(path, body && { ...post, body: JSON.stringify(body), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server does not respond. Is it still running?");
  }
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}

/** Run `action`, and show its error in `errorElement`, marking the control that this describes. */
export async function reportErrors(errorElement, action) {
  const control = document.querySelector(`[aria-describedby="${errorElement.id}"]`);
  errorElement.textContent = "";
  control?.removeAttribute("aria-invalid");
  try {
    await action();
  } catch (error) {
    if (error.name === "AbortError") return;
    errorElement.textContent = error.message;
    control?.setAttribute("aria-invalid", "true");
  }
}

/** Strings in `children` become text nodes, so they are never read as markup. */
export function createElement(tagName, ...children) {
  const element = document.createElement(tagName);
  element.append(...children);
  return element;
}

export function saveFile(fileName, content) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(createElement("a"), { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
