// Lints and type-checks examples/python.
import { join } from "node:path";
import { pythonWith, root, run } from "./tools.mjs";

const cwd = join(root, "examples/python");
const tools = pythonWith("python-linters", [join(root, "tests/python/linters.txt")]);
const python = pythonWith("python-example", [join(cwd, "requirements.txt")]);
run(tools, ["-m", "ruff", "check"], { cwd });
run(tools, ["-m", "ruff", "format", "--check"], { cwd });
run(tools, ["-m", "mypy", "--python-executable", python, "."], { cwd });
