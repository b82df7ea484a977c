"""The command line. Each command imports what it needs, so that --help is instant."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from grandma_lib import __version__
from grandma_lib.batch.loader_options import AUDIT_LOADER_PARAMETERS, LOADER_PARAMETERS
from grandma_lib.core.errors import GrandmaError


class CommandParser(argparse.ArgumentParser):
    """A command's arguments, each of which is declared in one line."""

    def argument(self, name: str, metavar: Any, summary: str, **details: Any) -> None:
        """Add an argument that takes a value."""
        self.add_argument(name, metavar=metavar, help=summary, **details)

    def flag(self, name: str, summary: str) -> None:
        """Add an option that takes no value."""
        self.add_argument(name, action="store_true", help=summary)


def arguments() -> argparse.ArgumentParser:
    """The commands and their options. A command is the function of that name in its module."""
    top = argparse.ArgumentParser("grandma", description="Does punctuation matter?")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True, parser_class=CommandParser)
    repeatable = {"action": "append", "default": []}

    def command(name: str, module: str, summary: str) -> CommandParser:
        parser = commands.add_parser(name, help=summary)
        parser.set_defaults(module=f"grandma_lib.{module}")
        return parser

    ask = command("ask", "batch.run", "does punctuation matter for my data?")
    ask.argument("file", "FILE", "a corpus with labels")
    ask.argument("--out", "DIR", "default: out", type=Path, default="out")
    ask.argument("--rows", "N", "use a sample; default: every row")
    ask.argument("--score", "NAME", "such as macro_f1; default: as the classes need")
    for name in LOADER_PARAMETERS:
        if name != "trees":  # its models read no trees
            ask.argument(f"--{name}", name.upper(), "as for load_corpus")

    run = command("run", "batch.run", "run notebooks; leave pages, figures and tables")
    run.argument("notebooks", "NOTEBOOK", "a name or path; default: all", nargs="*")
    run.argument("--profile", "NAME", "smoke, class (the default) or paper")
    pair = ("NAME", "VALUE")
    summary = "a notebook parameter, such as -p corpus reviews.csv"
    run.argument("-p", pair, summary, nargs=2, dest="parameters", **repeatable)
    summary = "parameters in papermill's YAML; -p overrides them"
    run.argument("-f", "FILE", summary, dest="files", **repeatable)
    summary = "run once for each value of a parameter, each in its own folder"
    run.argument("--each", pair, summary, nargs="+", **repeatable)
    run.argument("--out", "DIR", "default: out", type=Path, default="out")

    repeat = command("repeat", "batch.run", "do a run again, from the record in its folder")
    repeat.argument("source", "DIR", "an output folder", type=Path)
    repeat.argument("--out", "DIR", "default: the same folder", type=Path)

    parse = command("parse", "commands", "a text a line in, a bracketed tree a line out")
    parse.argument("file", "FILE", "default: stdin", nargs="?", default="-")
    parse.flag("--strip", "remove the marks first")
    parse.flag("--tokens", "a line is one tokenised sentence")
    parse.flag("--roles", "add function tags, as in NP-SBJ")
    parse.argument("--parser", "NAME_OR_DIR", "default: masc; with --roles, base")
    parse.argument("--encoding", "NAME", "such as mac-roman; default: detected")

    score = command("score", "commands", "precision, recall and F1 against a treebank")
    score.argument("gold", "GOLD", "a file of trees, or a folder of .mrg files")
    score.argument("predicted", "PREDICTED", "their trees; default: the parser's", nargs="?")
    score.flag("--strip", "parse and score without the marks")
    score.argument("--parser", "NAME_OR_DIR", "default: masc", default="masc")
    score.argument("--encoding", "NAME", "such as mac-roman; default: detected")

    audit = command("audit", "commands", "does a model depend on punctuation?")
    audit.argument("model", "MODEL", "a hub name, a folder, a saved model or module:function")
    audit.argument("file", "FILE", "a corpus, with or without labels")
    audit.argument("--out", "DIR", "default: out", type=Path, default="out")
    audit.argument("--max-flips", "RATE", "fail if stripping flips more than this share")
    audit.argument("--labels", "PAIRS", "such as LABEL_0=bad,LABEL_1=good")
    audit.flag("--no-labels", "ignore the labels; count only flips")
    audit.argument("--answers", "KIND", "what the model gives, such as score or vector")
    audit.argument("--threshold", "X", "of a score, or of each label; default: 0.5", type=float)
    audit.argument("--rows", "N", "audit a sample of N rows; default: all")
    for name in AUDIT_LOADER_PARAMETERS:
        audit.argument(f"--{name}", name.upper(), "as for load_corpus")

    fetch = command("fetch", "commands", "download ahead of time")
    summary = (
        "a profile (default: class), a corpus, a hub model's full name, minilm, multilingual, "
        "roberta, bert, sentiment, glove or benepar_en3"
    )
    fetch.argument("names", "NAME", summary, nargs="*")

    init = command("init", "course.handout", "copy the notebooks into a folder")
    init.argument("folder", "DIR", "files that are already there are kept", type=Path)
    init.flag("--student", "a handout that installs, with no solutions")

    bundle = command("bundle", "course.bundling", "pack the course's models and finished runs")
    bundle.argument("folder", "DIR", "such as the handout", type=Path)
    bundle.argument("--profile", "NAME", "default: class", default="class")

    command("doctor", "course.doctor", "check that this installation works")

    mark = command("mark", "course.marking", "turn handed-in notebooks into a table of marks")
    mark.argument("folder", "DIR", "a folder or a zip of the students' work", type=Path)
    mark.argument("--out", "FILE", "default: marks.csv", type=Path, default="marks.csv")
    return top


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gives one message and the status 1."""
    options = vars(arguments().parse_args(argv))
    command = options.pop("command")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        module = import_module(options.pop("module"))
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
        remedy = "Check that there is room, and that you may write there."
        print(f"grandma: {error}. {remedy}", file=sys.stderr)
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
