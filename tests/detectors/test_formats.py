"""Values generated from the formats' definitions, with other libraries as the judges."""

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from phonenumbers import PhoneNumberFormat, PhoneNumberType
from stdnum import iban, luhn

from hookwright import Guardrail

quick = settings(derandomize=True, deadline=None, max_examples=150)


def digits(count):
    return st.text("0123456789", min_size=count, max_size=count)


def in_fours(value):
    return " ".join(value[at : at + 4] for at in range(0, len(value), 4))


@pytest.mark.parametrize(
    ("style", "lead"),
    [
        (PhoneNumberFormat.E164, "Try "),
        (PhoneNumberFormat.INTERNATIONAL, "Try "),
        (PhoneNumberFormat.NATIONAL, "Tel: "),
    ],
)
def test_every_country_s_phone_numbers(found, style, lead):
    examples = [
        phonenumbers.example_number_for_type(region, kind)
        for region in sorted(phonenumbers.SUPPORTED_REGIONS)
        for kind in (PhoneNumberType.FIXED_LINE, PhoneNumberType.MOBILE)
    ]
    numbers = [phonenumbers.format_number(example, style) for example in examples if example]
    numbers = [number for number in numbers if sum(map(str.isdigit, number)) >= 7]
    assert len(numbers) > 400
    assert [n for n in numbers if found(f"{lead}{n} now") != [("phone", n)]] == []


@quick
@given(st.sampled_from(["40", "51", "22", "62", "65", "35"]), digits(14), st.booleans())
def test_an_unlabelled_card_counts_when_its_check_digit_does(found, issuer, rest, grouped):
    number = in_fours(issuer + rest) if grouped else issuer + rest
    expected = [("credit_card", number)] if luhn.is_valid(issuer + rest) else []
    assert found(f"Use {number} now") == expected


@quick
@given(
    st.sampled_from([("NO", 11), ("BE", 12), ("DE", 18), ("ES", 20), ("PL", 24)]),
    digits(24),
    st.booleans(),
)
def test_an_iban_is_found_whole_and_as_nothing_else(found, layout, account, grouped):
    country, length = layout
    number = country + iban.calc_check_digits(f"{country}00{account[:length]}") + account[:length]
    number = in_fours(number) if grouped else number
    assert found(f"Pay {number} EUR") == [("iban", number)]


@quick
@given(st.ip_addresses(network="2000::/3") | st.ip_addresses(network="192.0.0.0/3"))
def test_ip_addresses(found, address):
    if str(address).strip(":").count(":"):  # `2000::` alone is as likely a slice.
        assert found(f"from {address} today") == [("ip_address", str(address))]
    elif address.version == 4:
        assert found(f"from {address}.") == [("ip_address", str(address))]


@quick
@given(st.datetimes(), st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H.%M", "%m/%d/%Y %H:%M"]))
def test_a_date_is_no_phone_even_after_call(found, moment, layout):
    assert found(f"Call on {moment.replace(year=2024):{layout}}") == []


PIECES = [*"0123456789 +-().,:/@x\n'é", "\\n", "555", "4242", "tel ", "DE89", "::", "MRN ", "a.co"]


@settings(quick, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_text_makes_a_detector_fail(guardrail, text):
    assert not guardrail.scan(text).blocked


def test_every_pattern_runs_on_re2(project):
    groups = project.manager("").hook.detectors()
    assert {detector.engine for group in groups for detector in group} == {"re2"}


def test_one_detector_can_be_disabled(project):
    guardrail = Guardrail(project.manager('[plugins]\ndisable = ["phone"]'))
    assert guardrail.scan("202-555-0143, kim@example.com").modified_text == "202-555-0143, <email>"
