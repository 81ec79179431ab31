// Fetches the editor that scripts/bundle-editor.sh builds, and gives it its line to the page.

let editor;
let fetching;
let failures = 0;

async function fetchAnew() {
  // Its name carries no hash, so a cached copy is checked first. And a browser remembers a failed import under its address.
  const url = new URL(`code-editor.js${failures ? `?${failures}` : ""}`, document.baseURI);
  try {
    await (await fetch(url, { cache: "no-cache" })).arrayBuffer();
    editor = await import(url.href);
  } catch (thrown) {
    failures++;
    throw thrown;
  }
}

export async function fetchEditor() {
  if (!editor) await (fetching ??= fetchAnew().finally(() => (fetching = undefined)));
}

export function mountEditor(host, label, placeholder, shape, text, tell, ask) {
  const page = {
    tell: (happening) => void tell(JSON.stringify(happening)),
    ask: (question) => JSON.parse(ask(JSON.stringify(question))),
  };
  return editor.mount(host, { label, placeholder, shape }, text, page);
}
