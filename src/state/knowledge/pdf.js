// The text of a PDF, from a worker that lives for that one file, so a PDF can neither freeze nor crash the page.

const PATIENCE_MS = 120_000;

export async function readPdf(bytes) {
  const worker = new Worker(new URL("pdf-worker.js", document.baseURI), { type: "module" });
  let timer;
  const { text, fault } = await new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, { fault: "Reading it took over two minutes. Split it, or save it as text." });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve({});
    // A copy, since the bytes are a view of the page's whole memory.
    worker.postMessage(bytes.slice());
  });
  clearTimeout(timer);
  worker.terminate();
  if (text === undefined) throw fault ?? "The PDF reader could not be downloaded. Check your connection, and try again.";
  return text;
}
