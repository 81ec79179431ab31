// Makes one call away from the page's thread, with a module that src/browser/modules.js has fetched.

onmessage = async ({ data: { glueUrl, compiled, name, args } }) => {
  let glue;
  try {
    glue = await import(glueUrl);
    await glue.default({ module_or_path: compiled });
  } catch {
    return postMessage({ fault: {} });
  }
  try {
    postMessage({ reply: glue.call(name, args) });
  } catch (thrown) {
    postMessage({ fault: { crash: String(thrown) } });
  }
};
