import stat
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

from pipeline.access import passes, tokens
from pipeline.cli.entry import run
from pipeline.library.backup import back_up_folder


def test_the_command_prints_one_private_token_until_it_is_renewed(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GLASSRAG_HOME", str(tmp_path / "library"))
    assert [run(words) for words in (["token"], ["token"], ["token", "--renew"], ["token"])] == [0] * 4
    first, again, renewed, kept = capsys.readouterr().out.splitlines()
    assert first == again != renewed == kept
    assert stat.S_IMODE((tmp_path / "library" / "token").stat().st_mode) == 0o600


def test_callers_at_once_get_the_same_token(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(tokens.issue, [tmp_path] * 4))) == 1


def test_a_backup_does_not_hold_it(tmp_path):
    token = tokens.issue(tmp_path / "library")
    back_up_folder(tmp_path / "library", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as packed:
        assert not any(token.encode() in packed.read(name) for name in packed.namelist())


def test_an_emptied_file_admits_nobody(tmp_path):
    (tmp_path / "token").write_text("\n")
    assert not tokens.same("", tokens.stored(tmp_path))


def test_a_pass_holds_for_one_token_one_account_and_a_month(monkeypatch):
    given = passes.issue("secret", "1001")
    assert passes.recognise(given.cookie, "secret", "1001") == given
    for cookie, token, account in [
        (given.cookie, "secret", "1002"),
        (given.cookie, "renewed", "1001"),
        (given.cookie, None, "1001"),
        (f"9{given.cookie}", "secret", "1001"),
        ("한글", "secret", "1001"),
    ]:
        assert passes.recognise(cookie, token, account) is None
    later = time.time() + passes.SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert passes.recognise(given.cookie, "secret", "1001") is None
