"""Start-up, and reading a million short rows."""

import tempfile
from pathlib import Path

from measuring import command

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for arguments in (["-c", "import grandma_lib"], ["-m", "grandma_lib.cli.main", "--help"]):
            print(f"{' '.join(arguments)}: {command(arguments, folder)[0]:.2f} s")
        path = Path(folder, "million.csv")
        rows = (
            f'"Film {i} was, all in all, not bad for the price.",{i % 2}\n' for i in range(10**6)
        )
        path.write_text("text,label\n" + "".join(rows), encoding="utf-8")
        code = f"import grandma_lib as gl; print(gl.load_corpus({str(path)!r}))"
        print("A million rows: {:.0f} s, {:.2f} GB".format(*command(["-c", code], folder)))
