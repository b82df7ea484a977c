"""The command line. Each command imports what it needs, so that --help is instant."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from grandma_lib import __version__
from grandma_lib.batch.parameters import AUDIT_LOADER_PARAMETERS, LOADER_PARAMETERS
from grandma_lib.core.errors import GrandmaError

# Each command's module, if it is not `commands`. Its function there has the command's name.
_MODULES = {
    "ask": "batch.run",
    "run": "batch.run",
    "repeat": "batch.run",
    "init": "course.handout",
    "bundle": "course.bundling",
    "doctor": "course.doctor",
    "mark": "course.marking",
}


def arguments() -> argparse.ArgumentParser:
    """The commands and their options."""
    top = argparse.ArgumentParser("grandma", description="Does punctuation matter?")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)

    ask = commands.add_parser("ask", help="does punctuation matter for my data?")
    ask.add_argument("file", metavar="FILE", help="a corpus with labels")
    ask.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    ask.add_argument("--rows", metavar="N", help="use a sample; default: every row")
    ask.add_argument(
        "--score", metavar="NAME", help="such as macro_f1; default: as the classes need"
    )
    for name in LOADER_PARAMETERS:
        if name != "trees":  # its models read no trees
            ask.add_argument(f"--{name}", help="as for load_corpus")

    run = commands.add_parser("run", help="run notebooks; leave pages, figures and tables")
    run.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="a name or path; default: all"
    )
    run.add_argument("--profile", metavar="NAME", help="smoke, class (the default) or paper")
    run.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        dest="parameters",
        metavar=("NAME", "VALUE"),
        help="a notebook parameter, such as -p corpus reviews.csv",
    )
    run.add_argument(
        "-f",
        action="append",
        default=[],
        dest="files",
        metavar="FILE",
        help="parameters in papermill's YAML; -p overrides them",
    )
    run.add_argument(
        "--each",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="run once for each value of a parameter, each in its own folder",
    )
    run.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")

    repeat = commands.add_parser("repeat", help="do a run again, from the record in its folder")
    repeat.add_argument("source", type=Path, metavar="DIR", help="an output folder")
    repeat.add_argument("--out", type=Path, metavar="DIR", help="default: the same folder")

    parse = commands.add_parser("parse", help="a text a line in, a bracketed tree a line out")
    parse.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: stdin")
    parse.add_argument("--strip", action="store_true", help="remove the marks first")
    parse.add_argument("--tokens", action="store_true", help="a line is one tokenised sentence")
    parse.add_argument("--roles", action="store_true", help="add function tags, as in NP-SBJ")
    parse.add_argument("--parser", metavar="NAME_OR_DIR", help="default: masc; with --roles, base")
    parse.add_argument("--encoding", metavar="NAME", help="such as mac-roman; default: detected")

    score = commands.add_parser("score", help="precision, recall and F1 against a treebank")
    score.add_argument("gold", metavar="GOLD", help="a file of trees, or a folder of .mrg files")
    score.add_argument(
        "predicted", nargs="?", metavar="PREDICTED", help="their trees; default: the parser's"
    )
    score.add_argument("--strip", action="store_true", help="parse and score without the marks")
    score.add_argument("--parser", default="masc", metavar="NAME_OR_DIR", help="default: masc")
    score.add_argument("--encoding", metavar="NAME", help="such as mac-roman; default: detected")

    audit = commands.add_parser("audit", help="does a model depend on punctuation?")
    audit.add_argument(
        "model", metavar="MODEL", help="a hub name, a folder, a saved model or module:function"
    )
    audit.add_argument("file", metavar="FILE", help="a corpus, with or without labels")
    audit.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    audit.add_argument(
        "--max-flips", metavar="RATE", help="fail if stripping flips more than this share"
    )
    audit.add_argument("--labels", metavar="PAIRS", help="such as LABEL_0=bad,LABEL_1=good")
    audit.add_argument(
        "--no-labels", action="store_true", help="ignore the labels; count only flips"
    )
    audit.add_argument(
        "--answers", metavar="KIND", help="what the model gives: class, classes, score or vector"
    )
    audit.add_argument(
        "--threshold", type=float, metavar="X", help="of a score, or of each label; default: 0.5"
    )
    audit.add_argument("--rows", metavar="N", help="audit a sample of N rows; default: all")
    for name in AUDIT_LOADER_PARAMETERS:
        audit.add_argument(f"--{name}", help="as for load_corpus")

    fetch = commands.add_parser("fetch", help="download ahead of time")
    fetch.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a profile (default: class), a corpus, a hub model's full name, minilm, "
        "multilingual, bert, sentiment, glove or benepar_en3",
    )

    init = commands.add_parser("init", help="copy the notebooks into a folder")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--student", action="store_true", help="a handout that installs, with no solutions"
    )

    bundle = commands.add_parser("bundle", help="pack the course's models and finished runs")
    bundle.add_argument("folder", type=Path, metavar="DIR", help="such as the handout")
    bundle.add_argument("--profile", default="class", metavar="NAME", help="default: class")

    commands.add_parser("doctor", help="check that this installation works")

    mark = commands.add_parser("mark", help="turn handed-in notebooks into a table of marks")
    mark.add_argument(
        "folder", type=Path, metavar="DIR", help="a folder or a zip of the students' work"
    )
    mark.add_argument(
        "--out", type=Path, default=Path("marks.csv"), metavar="FILE", help="default: marks.csv"
    )
    return top


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gives one message and the status 1."""
    options = vars(arguments().parse_args(argv))
    command = options.pop("command")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        module = import_module(f"grandma_lib.{_MODULES.get(command, 'commands')}")
        getattr(module, command)(**options)
        sys.stdout.flush()
    except GrandmaError as error:
        print(f"grandma: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("grandma: interrupted. Finished work is in the cache.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        _discard_output()
        return 141
    except OSError as error:  # as when the disk fills
        print(
            f"grandma: {error}. Check that there is room, and that you may write there.",
            file=sys.stderr,
        )
        _discard_output()
        return 1
    return 0


def _discard_output() -> None:
    """Otherwise Python would try to flush the output again as it exits, and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def command_line() -> None:
    """The `grandma` command. SIGTERM unwinds it as Ctrl-C does, so that it leaves no process."""
    # jsonschema, which nbformat imports, would spend a second building a grammar for an optional
    # format that no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    sys.exit(main())


if __name__ == "__main__":
    command_line()
