import os
import stat

import pytest

from spherecover import InputError
from spherecover.atomic import atomic_write


def write(path, text):
    with atomic_write(path) as draft:
        draft.write_text(text)


def test_a_new_file_is_like_a_plainly_written_one(tmp_path):
    plain, ours = tmp_path / "plain", tmp_path / ("猫" * 80)
    plain.write_text("new")
    write(ours, "new")
    assert (ours.read_text(), ours.stat().st_mode) == ("new", plain.stat().st_mode)
    assert set(tmp_path.iterdir()) == {plain, ours}


def test_an_interruption_spares_the_earlier_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")

    def interrupted():
        with atomic_write(path) as draft:
            draft.write_text("half")
            assert path.read_text() == "earlier"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    write(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with atomic_write(pipe) as draft:
        assert draft == pipe
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["absent/out.csv", "."])
def test_an_unwritable_path_is_found_before_the_work(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"), atomic_write(tmp_path / name):
        pytest.fail("the block ran")
