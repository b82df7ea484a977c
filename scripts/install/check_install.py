"""Install Grandma into a new venv outside the checkout, and use it as a new user would.

python scripts/install/check_install.py wheel git

Both routes take the last commit, with the newest release of every dependency except torch. Every
notebook must run without a warning. The handout is then installed at the tested versions.

The venv's path has a space and an accent, and the installed package is made read-only and must
come through unchanged.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARNING = re.compile(r".{0,200}\wWarning: .{0,200}")
OPINIONS = {"Good": "I loved", "Mixed": "I half liked", "Bad": "Ugh! I hated"}


def excel_export(path: Path) -> None:
    """Three classes, semicolons, a title row, CRLF and Windows-1252."""
    generator = random.Random(0)
    lines = ["Café reviews, spring;", ";", "Review;Verdict"]
    for number in range(150):
        label = list(OPINIONS)[number % 3]
        thing = generator.choice(["soup", "crème", "<b>tea</b>"])
        lines.append(f'"{OPINIONS[label]} the {thing}; table {number} paid $5 or $6.";{label}')
    path.write_bytes("\r\n".join(lines).encode("cp1252"))


def check(route: str, home: Path) -> None:
    """Install by one route, run `parse`, `init` and `run`, and then install its handout."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    environment |= {"GRANDMA_CACHE": str(home / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*command: object, given: str = "") -> str:
        """All that the command printed."""
        done = subprocess.run(
            list(map(str, command)),
            cwd=home,
            env=environment,
            input=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{command} failed:\n{done.stdout}"
        return done.stdout

    venv.create(home / "venv", with_pip=True)
    scripts = home / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [scripts / "python", "-m", "pip", "--quiet"]
    target = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run("git", "clone", "--quiet", ROOT, home / "source")
        run(*pip, "wheel", "--no-deps", "--wheel-dir", home / "dist", home / "source")
        target = str(next((home / "dist").glob("*.whl")))
    run(*pip, "install", "--constraint", ROOT / "constraints.txt", "torch")
    run(*pip, "install", target)
    package = next((home / "venv").rglob("site-packages/grandma_lib"))
    before = {path: path.stat().st_mtime_ns for path in package.rglob("*")}
    for path in before:
        path.chmod(0o555)

    grandma = scripts / "grandma"
    tree = run(grandma, "parse", given="Let's eat, grandma!\n")
    assert "(NP-VOC" in tree, tree
    run(grandma, "init", "my notebooks")
    names = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
    assert sorted(path.stem for path in (home / "my notebooks").iterdir()) == names
    excel_export(home / "mes avis.csv")
    run(grandma, "fetch")
    environment["HF_HUB_OFFLINE"] = "1"
    printed = run(grandma, "run", "--profile", "smoke", "--out", "lessons")
    printed += run(grandma, "run", "--profile", "smoke", "-p", "corpus", "mes avis.csv")
    assert not WARNING.search(printed), printed
    for page in [*home.glob("lessons/*.html"), *home.glob("out/*.html")]:
        assert not (found := WARNING.search(page.read_text(encoding="utf-8"))), (page, found)
    pages = {name: (home / "out" / f"{name}.html").read_text(encoding="utf-8") for name in names}
    assert "150 texts; bad (50), good (50), mixed (50)" in pages["01_data"]
    assert "mes avis" in pages["06_study"]
    assert "only flips are counted" in pages["07_audit"]
    assert not any("<b>tea" in page for page in pages.values())
    assert before == {path: path.stat().st_mtime_ns for path in package.rglob("*")}
    print(f"The {route} route works.")

    run(grandma, "init", ".", "--student")
    readme = (home / "README.md").read_text(encoding="utf-8")
    steps = readme.partition("### Linux")[2].split("```")[1].strip().splitlines()[1:]
    run(sys.executable, *steps[0].split()[1:])
    # The README's two lines for torch need its makers' own index, which may be out of reach.
    run(".venv/bin/python", *pip[1:], "install", "--constraint", "constraints.txt", "torch")
    run(*steps[3].split(), "--quiet")
    assert "Everything works" in run(*steps[4].split())
    print("Its handout installs, and works.")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["wheel", "git"]:
        if name not in ("wheel", "git"):
            sys.exit(f"Unknown route {name!r}. Choose wheel or git.")
        with tempfile.TemporaryDirectory(prefix="grand mère ") as folder:
            check(name, Path(folder))
