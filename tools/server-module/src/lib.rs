//! Links the exports that the npm package calls on a server and in its command into a module.

extern crate casement;
