"""Tests that need something which a user's machine may lack."""

import os
import shutil
from pathlib import Path

import pytest


def require(present, what):
    """Return `present` if it is truthy. Otherwise skip the test, or in CI fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
    return present


def require_program(name):
    return require(shutil.which(name), f"the program {name}")


def require_data(name):
    """A file or folder of the outside test data, which FEWRUNS_TEST_DATA points at."""
    root = os.environ.get("FEWRUNS_TEST_DATA")
    require(root and Path(root, name).exists(), f"{name} under FEWRUNS_TEST_DATA")
    return Path(root, name)
