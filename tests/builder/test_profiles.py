import pytest
import torch
from scipy.special import softmax

from lmms_pl import ConfigError, DataError
from lmms_pl.builder.profiles import Profile, express, format_weights, read_weights

SCORES = {"wsd": [0.5, 0.7, 0.72, 0.725, 0.71], "usm": [0.4, 0.62, 0.6, 0.58, 0.55]}


def peaked(kind, temperature):
    return softmax([score / temperature for score in SCORES[kind]]).tolist()


@pytest.mark.parametrize(
    ("profile", "purpose", "expected"),
    [
        (Profile(), "wsd", peaked("wsd", 0.005)),
        (Profile(), "usm", peaked("usm", 0.1)),
        (Profile(temperature=0.02), "wsd", peaked("wsd", 0.02)),
        (Profile("sp-usm"), "wsd", peaked("usm", 0.1)),
        (Profile("sp-wsd", temperature=1e-6), "usm", [0, 0, 0, 1, 0]),
        (Profile("best-layer"), "wsd", [0, 0, 0, 1, 0]),
        (Profile("best-layer"), "usm", [0, 1, 0, 0, 0]),
    ],
)
def test_profiles_from_a_probe(profile, purpose, expected):
    profile = profile.settle(purpose)
    assert profile.weights(5, SCORES[profile.probe(purpose)]).tolist() == pytest.approx(
        expected, abs=1e-7
    )


@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        (Profile("sum-last4"), [0, 1, 1, 1, 1]),
        (Profile("weighted-last4"), [0, 4, 3, 2, 1]),
        (Profile("fractional-last4"), [0, 1, 1 / 2, 1 / 3, 1 / 4]),
        (Profile("layer", layer=-2), [0, 0, 0, 1, 0]),
        (Profile("layer", layer=0, temperature=0.1), [1, 0, 0, 0, 0]),
    ],
)
def test_fixed_profiles_need_no_probe(profile, expected):
    assert profile.probe("wsd") is None
    assert profile.weights(5).tolist() == pytest.approx(expected)


def test_only_auto_takes_the_methods_choice():
    assert Profile().settle("wsd", "sum-last4").name == "sum-last4"
    assert Profile("sp-usm").settle("wsd", "sum-last4").name == "sp-usm"


def test_a_shallow_model_has_no_last_four():
    with pytest.raises(ConfigError, match="needs four layers"):
        Profile("sum-last4").weights(3)


@pytest.mark.parametrize("text", ["0.5\n0.25\n0\n", "\ufeff0.5 \r\n\r\n2.5E-1\r\n0"])
def test_a_file_lists_the_last_layer_first(tmp_path, text):
    (tmp_path / "w").write_bytes(text.encode())
    assert Profile("file", path=tmp_path / "w").weights(3).tolist() == [0, 0.25, 0.5]


def test_written_weights_read_back_exactly(tmp_path):
    weights = torch.tensor(peaked("wsd", 0.005))
    (tmp_path / "w").write_text(format_weights(weights))
    assert read_weights(tmp_path / "w", 5).equal(weights)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"0.5\n0.5\n", "has 2 weights, but this model needs 3"),
        (b"0.5\n0,5\n0\n", "line 2: '0,5' is not a number"),
        (b"0.5\n0\nnan\n", "line 3"),
        (b"0.5\n0\n1e99\n", "line 3"),
        (b"0\n0\n0\n", "weight of zero"),
        ("1\n0\n0\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_weights_are_refused(tmp_path, content, message):
    (tmp_path / "w").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_weights(tmp_path / "w", 3)


def test_stored_weights_serve_themselves_but_not_a_near_profile():
    stored = torch.tensor([peaked("wsd", t) for t in (0.005, 0.0051, 0.02)])
    for weights in stored:
        torch.testing.assert_close(express(weights, stored) @ stored, weights)
    assert express(torch.tensor(peaked("wsd", 0.01)), stored) is None
