// Graphviz is an ES module, which the bundled script cannot import for itself.
exports.Graphviz = { load: async () => (await import('@hpcc-js/wasm-graphviz')).Graphviz.load() };
