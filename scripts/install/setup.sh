#!/bin/sh
# Builds .venv with micromamba, mamba or conda where one is present, and else with venv and pip.
# CONDA=none forces pip, and PYTHON chooses its interpreter.
set -eu
cd "$(dirname "$0")/../.."
conda=${CONDA:-$(command -v micromamba || command -v mamba || command -v conda || echo none)}
[ -f .venv/pyvenv.cfg ] && conda=none

if [ "$conda" = none ]; then
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    .venv/bin/python -m pip install --quiet -c constraints.txt -e '.[test]'
    .venv/bin/python -c 'import en_core_web_sm' 2>/dev/null ||
        .venv/bin/python -m spacy download en_core_web_sm >/dev/null 2>&1 ||
        echo "Could not get en_core_web_sm, so SEDT-LSTM and the dependency view are off." \
            "Later, run: .venv/bin/python -m spacy download en_core_web_sm" >&2
else
    if [ -d .venv/conda-meta ]; then action="update"; else action="create"; fi
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$conda" env "$action" --quiet --prefix "$PWD/.venv" --file environment.yml
    .venv/bin/python -m pip install --quiet --no-deps -e .
fi
