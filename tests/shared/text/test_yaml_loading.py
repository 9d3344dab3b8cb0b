from unstuck.text.yaml_loading import load_yaml


def test_what_a_person_might_say_stays_text():
    said = ["yes", "no", "+1", "007", "1.10", "12:30", "2026-01-02"]
    assert load_yaml(f"[{', '.join(said)}, 2, true, null]") == [*said, 2, True, None]
