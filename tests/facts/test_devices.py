from nativeship.facts.devices import device_named, device_names
from nativeship.facts.load import load


def test_every_device_has_features_and_every_soc_a_source():
    data = load("devices")
    assert len(device_names()) >= 20
    assert all(all(device_named(name).features.values()) for name in device_names())
    assert {soc["source"] for soc in data["socs"].values()} == set(data["sources"])


def test_a_phone_with_two_socs_has_what_both_have():
    phone, exynos = (device_named(name).features["aarch64"] for name in ("Galaxy S24", "exynos-2400"))
    assert "i8mm" in phone
    assert "sve2" in exynos - phone
