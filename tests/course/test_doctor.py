"""`grandma doctor` on a broken installation. test_handout.py runs it on a sound one."""

import re

from grandma_lib.cli import main
from grandma_lib.course import doctor


def test_the_doctor_names_what_fails_and_what_to_do(empty_cache, monkeypatch, capsys):
    monkeypatch.setattr(doctor, "_PACKAGES", ["no_such_package"])
    assert main(["doctor"]) == 1
    assert re.search("no_such_package.*README", capsys.readouterr().err)
    monkeypatch.setattr(doctor, "_PACKAGES", [])
    empty_cache.write_text("a file")
    assert main(["doctor"]) == 1 and "GRANDMA_CACHE" in capsys.readouterr().err
