// Lints and type-checks examples/python, and the server that the tests of questions use.
import { join } from "node:path";
import { pythonWith, root, run } from "./tools.mjs";

const cwd = join(root, "examples/python");
const paths = [".", join(root, "tests/python/asking.py")];
const tools = pythonWith("python-linters", [join(root, "tests/python/linters.txt")]);
const python = pythonWith("python-example", [join(cwd, "requirements.txt")]);
run(tools, ["-m", "ruff", "check", "--config", "pyproject.toml", ...paths], { cwd });
run(tools, ["-m", "ruff", "format", "--check", "--config", "pyproject.toml", ...paths], { cwd });
run(tools, ["-m", "mypy", "--python-executable", python, ...paths], { cwd });
