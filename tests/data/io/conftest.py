import re
import shlex
from argparse import ArgumentParser

import pytest

from exactvote.cli.vote_arguments import add_vote_files, add_vote_options, load_votes
from exactvote.data.votes import read_votes
from exactvote.errors import InputError
from exactvote.options import use_flag_syntax

_VALUE = r"""(?:'[^']*'|[^\s;']*[^\s;,':])"""
_SWITCH = r"--(?:no-)?(?:header|quotes|numbers|exact-labels)"
_OPTION = rf"(?:{_SWITCH}|--[a-z-]+[ =]{_VALUE})"


class FileReader:
    """Writes files and reads them as the command line does.

    ``contents`` is the text or bytes of one file, or a dict of them by file name. In text, " / "
    is a newline.
    """

    def __init__(self, directory):
        self.directory = directory

    def read_votes(self, contents, flags=""):
        """Return the votes in ``contents`` under the command-line ``flags``."""
        contents = contents if isinstance(contents, dict) else {"votes.csv": contents}
        for name, content in contents.items():
            data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
            (self.directory / name).write_bytes(data)
        parser = ArgumentParser()
        add_vote_files(parser)
        add_vote_options(parser)
        arguments = parser.parse_args([*contents, *shlex.split(flags)])
        with use_flag_syntax():
            return load_votes(arguments, arguments.files)

    def read_error(self, contents, flags=""):
        """Return the one-line message of the InputError that ``contents`` and ``flags`` cause."""
        with pytest.raises(InputError) as error:
            self.read_votes(contents, flags)
        assert "\n" not in str(error.value)
        return str(error.value)

    def read_warnings(self, contents, flags=""):
        """Return the joined warnings, at least one, that ``contents`` and ``flags`` cause."""
        with pytest.warns(UserWarning):
            return " ".join(self.read_votes(contents, flags).warnings)

    def extract_hints(self, message):
        """Return each sequence of options that ``message`` suggests."""
        return re.findall(rf"{_OPTION}(?: {_OPTION})*", message)

    def read_with_hints(self, contents, flags="", choices=(0,)):
        """Read ``contents``, adding to ``flags`` the hint at each of ``choices``, one per error."""
        for choice in choices:
            flags += " " + self.extract_hints(self.read_error(contents, flags))[choice]
        return self.read_votes(contents, flags)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return FileReader(tmp_path)


@pytest.fixture(scope="module")
def read_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("votes") / "votes.csv"

    def read_content(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_votes(path, **options)

    return read_content
