"""Follow a page of the manual in the working folder, as its reader would.

A block with a title is saved under that name. Other `python` blocks share their variables. Each
line of an `sh` block is a `denoisebench` command, which must succeed unless a comment says how it
exits. All run in this process, since starting Python would take most of the time.
"""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from denoisebench.cli import main

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def examples(page: Path) -> list[tuple[str, str, str]]:
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[1] or block[0] in ("python", "sh")]


def follow(page: Path) -> None:
    variables = {"__name__": "__main__"}
    for language, title, text in examples(page):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, f"an example in {page.name}", "exec"), variables)
        else:
            for line in text.splitlines():
                _run(line)


def _run(line: str) -> None:
    program, *arguments = shlex.split(line, comments=True)
    stated = re.search(r"# exits with (\d)", line)
    done = CliRunner().invoke(main, arguments, default_map={"run": {"jobs": 1}})
    print(f"$ {line}\n{done.output}")
    assert (program, done.exit_code) == ("denoisebench", int(stated[1]) if stated else 0), line
