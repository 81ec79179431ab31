// Makes one call away from the page's thread, with the module that src/bin/pdf.rs builds.

onmessage = async ({ data: { name, args } }) => {
  let reader;
  try {
    // The names of these files carry no hash, so a cached copy may be of another version.
    reader = await import(`./pdf.js?${Date.now()}`);
    await reader.default({ module_or_path: fetch("pdf_bg.wasm", { cache: "no-cache" }) });
  } catch {
    return postMessage({ fault: {} });
  }
  try {
    postMessage({ reply: reader.call(name, args) });
  } catch (thrown) {
    postMessage({ fault: { crash: String(thrown) } });
  }
};
