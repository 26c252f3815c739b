from tacit_ls.privacy.mask import Mask
from tacit_ls.privacy.nested import hidden_within

TOKEN = "ghp_" + "a1B2c3D4e" * 4


def test_a_secret_is_hidden_in_a_key_as_in_a_value():
    hidden = hidden_within({"owners": {TOKEN: [TOKEN, 3]}}, Mask().hide)

    assert hidden == {"owners": {"__SECRET_1__": ["__SECRET_1__", 3]}}


def test_a_field_keeps_its_name_although_a_password_is_the_same():
    hidden = hidden_within({"tool_calls": "'tool_calls'"}, Mask(["tool_calls"]).hide)

    assert hidden == {"tool_calls": "'__SECRET_1__'"}
