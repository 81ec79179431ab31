//! Lists that come in pages: recognising them, and reading them whole.
