//! Links the exports that the npm package calls in a page into a module.

extern crate casement;
