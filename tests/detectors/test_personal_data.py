"""«Marks» show what must be found. Nothing else may be, by any default detector."""

import random
import re
from uuid import UUID

import pytest

MARKED = {
    "email": [
        "to «2025550143@example.com» now",
        "«a@example.com» «b@example.com»",
        "🙂🙂 «kim@example.com»!",
        "«KIM.LEE+news@MAIL.EXAMPLE.CO.UK».",
        "«jürgen@bücher.example» и «иван@пример.рф»",
        "请发«kim@example.com»谢谢",
        "'«o'neil@example.com»', u'«kim@example.com»'",
        r'{"body": "Regards\n«kim@example.com»"}',
        "https://example.com?to=«kim@example.com»",
        "https://example.com/?to=«kim%40example.com»",
    ],
    "phone": [
        "Call «555-123-4567» tomorrow",
        "«(202) 555-0143», «202.555.0143», «1-800-555-0199», «202 555 0143»",
        "«202-555-0143x204» or «+1 202 555 0143 ext. 7»",
        "«+44 (0)20 7946 0958» 2024",
        "(«+49 30 901820»), «(+34) 612 34 56 78», «+12025550143», «0044 20 7946 0958»",
        "«020 7946 0958», «06.12.34.56.78», «030/9018200», «(11) 91234-5678»",
        "«020 7946 0958» 365 days a year",
        "Try «202-555-0143». 10 people did.",
        "2024-01-05 «202-555-0143» «202-555-0144»",
        "«202\u2011555\u20110143» and «06\u00a012\u00a034\u00a056\u00a078»",
        "Tel. «5550142», Telefonnummer: «901820 11»",
        "Please contact Kim Lee at «2025550143».",
        "What is your phone number? It's «555 0142».",
        "«555 0142» (mobile)",
        '{"homePhone": "«2025550143»", "order": "2025550144"}',
        r'"Regards\n«202-555-0143»"',
        "INSERT INTO t (phone, name, sku) VALUES ('«2025550143»', 'Lee, K', '202-555-0144')",
        "Ask about your account at «202-555-0143»",
        "WhatsApp «14 3960-2534»",
        "From=«%2B12025550143»&To=«%2b442079460958»&sum=1%2B99999999",
        "Bill: «202-555-0143»",
        "请拨打«13812345678»。",
        "Questions about your order, «202-555-0143»",
        "name,homePhone,sku\r\n" + '"Lee, K",«2025550143»,2025550144\r\n' * 9,
        "| Name | Mobile no |\n|---|---|\n| Kim | «6123 4567» |\n| Lee | none |",
    ],
    "credit_card": [
        "«4242424242424242» was declined",
        "«4242 4242 4242 4242» 12/29 123",
        "«3782 822463 10005», «5555-5555-5555-4444», «6200000000000005», «30569309025904»",
        "«4111 1111 1111 1111» «5555 5555 5555 4444»",
        "«4111111111111111»:12:29:123",
        "Card «6759-5335-0070»",
        "credit card number: «4242 4242 4242 4241»",
    ],
    "iban": [
        "«GB82WEST12345698765432», «de89370400440532013000»",
        "«NL91 ABNA 0417 1643 00»",
        "«BE68 5390 0754 7034» «DE89 3704 0044 0532 0130 00» NOW",
        "Account: «FR14 2004 1010 0505 0001 3M02 606»",
        "IBAN: «DE89 3704 0044 0532 0130 01»",
    ],
    "ssn": [
        "«536-90-4399» and «536 90 4399»",
        "name;SSN\nKim;«536904399»\nLee;«536-90-4398»",
        "SSN#«536904399», ssn «987-65-4321»",
        "The social security number of Kim Lee is «536904399»",
        "National Insurance number: «QQ 12 34 56 C».",
        "numéro de sécurité sociale : «1 85 05 78 006 084 36»",
        "Sozialversicherungsnummer «65 170839 J 003», AHV-Nr. «756.9217.0769.85»",
        "SIN «046 454 286», BSN «123456782»",
    ],
    "ip_address": [
        "«203.0.113.7»:8080, «10.0.0.1»-«10.0.0.9», http://«10.1.2.3»/x, «8.8.8.8».",
        "[«2001:db8::1»]:443, «fe80::1»%eth0",
        "«2001:0db8:85a3:0000:0000:8a2e:0370:7334»",
        "upgrade the host «10.0.0.5»",
        '<td>«8.8.8.8» Google</td> <h2>«8.8.8.8» is down</h2> <a href="#dns">«1.1.1.1»</a>',
        "«fe80::ffff:1», ::ffff:«203.0.113.7»",
    ],
    "medical_record": [
        "Medical Record Number (MRN): «00-48-29-13».",
        "medical record number is «A1234567» 45 years old",
        '{"patientId": "«P-204817»"}',
        "mrn«12345a», MRN«1234A56»",
        "MRN«123456», mrn_«A1234567».pdf, patientId«P204817»",
        r'"MRN:\n«AB123456», MRN\t«123456»"',
        "NHS number «943 476 5919»",
    ],
    "insurance_id": [
        "**Member ID:** «XQH 482019375»",
        "Policy #: «HP-2291-04», Medicare number «1EG4-TE5-MK73»",
    ],
    "bank_account": [
        "my account no. is «12345678», sort code «20-45-77»",
        "Routing number: «021000021»",
        "Account: «202-555-0143»",
        "Kontonummer «1234 5678 90»",
    ],
}
LOOK_ALIKES = [
    '{"ts": 1790000000005, "created": 1790000000}',
    "550e8400-e29b-41d4-a716-446655440000 da39a3ee5e6b4b0d3255bfef95601890afd80709",
    "283653b6-38c9-4134-be47-392deb7f49f5 59e6cc04-2538-4032-9872-9c08beec3fcf",
    "be27f2e9-7ee3-4e55-b481-8198aafb4505 0F1E2D3C-ABA1-4567-8901-551D6F3C4055",
    "ABACUS-20240117, mRNA-12734, ABA0CE12C193CDC7C277D2FBBDE08006",
    "2024-01-15T10:30:00+02:00, call on 15.01.2024 or 01/15/2024 10:30",
    "call 0900-1700, as in 2019-2023",
    "$1,234,567.89, 1 234 567,89 €, +12 500.00, x + 11520686172, 48.8583701, 0.4242424242424242",
    "phone sales 1234567, and the call center handled 1 234 567 calls",
    "Invoice 202-555-0143, Rechnungsnummer 030 9018200, INV-202-555-0143",
    "ZIP 02134-1234, ISBN 0-306-40615-2, 0698-0745-7409",
    "4242424242424241, order 4242424242424242, 0000 0000 0000 0000",
    "DE89 3704 0044 0532 0130 01",
    "536904399, 666-90-4399, 536-00-4399, Part no. 536-90-4399, sin=304193536",
    "127.0.0.1, 0.0.0.0, 255.255.255.0, ::1, 999.1.1.1, 1.3.6.1.4.1",
    "version 4.2.1.7, numpy==1.2.3.4, Chrome/120.0.0.0, § 2.3.2.1\n4.1.2.3 Scope",
    "ffff:ffff:ffff:ffff::, FFFF:FFFF:FFFF:FFFF:FFFF:FFFF:FFFF:FF00",
    '<h4 class="part">7.1.2.3 Keys</h4> <a href="keys.html#rsa">7.1.2.4 <b>RSA</b></a>',
    "driver 31.0.15.46 and cublas-cu12-12.1.3.1 cost 1.250.000.000",
    "HOTEL,city\n2025550143,Rome",
    "items[1::2], Face::add, 12:30:45, aa:bb:cc:dd:ee:ff:00:11",
    "logo@2x.png, git@example.com:team/repo.git, react@18.2.0, ssh://kim@example.com",
    "Account: c10a44705d2e6ab1, x_bsB0T24MR5bCm, ['NaT', 1234567]",
    "medical records of 2019, MRN: pending, Medicare 2024, policy number 7",
    'savings account 12500.00, AWS account 123456789012, {"account_id": 12345678}',
]


@pytest.mark.parametrize(
    ("detector", "marked"), [(name, text) for name, texts in MARKED.items() for text in texts]
)
def test_finds_exactly_what_is_marked(found, detector, marked):
    expected = [(detector, value) for value in re.findall("«(.*?)»", marked)]
    assert found(re.sub("[«»]", "", marked)) == expected


@pytest.mark.parametrize(
    "escape", ["\x1b[32m", "\x1b[1;31m\x1b[K", r"\u001b[0m", r"\u201c", r"\u5317"]
)
@pytest.mark.parametrize(
    ("detector", "value"),
    [
        ("email", "kim@example.com"),
        ("phone", "202-555-0143"),
        ("credit_card", "4242424242424242"),
        ("iban", "GB82WEST12345698765432"),
        ("ssn", "536-90-4399"),
        ("ip_address", "203.0.113.7"),
    ],
)
def test_a_value_between_escapes(guardrail, escape, detector, value):
    text = escape + value + escape
    assert guardrail.scan(text).modified_text == f"{escape}<{detector}>{escape}"
    assert "".join(guardrail.stream(text)) == f"{escape}<{detector}>{escape}"


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_look_alikes_are_no_findings(found, text):
    assert found(text) == []


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_random_uuids_are_no_findings(found, case):
    chance = random.Random(0)
    uuids = (UUID(int=chance.getrandbits(128), version=4) for _ in range(50_000))
    assert found(case("\n".join(map(str, uuids)))) == []


@pytest.mark.parametrize(("padding", "labelled"), [(100, True), (200, False)])
def test_a_column_name_reaches_as_far_in_a_stream(guardrail, padding, labelled):
    text = f"INSERT INTO t (note, phone) VALUES ('{'a ' * (padding // 2)}', '2025550143')"
    result = guardrail.guard(text)
    assert result.modified is labelled
    assert "".join(guardrail.stream(text)) == result.modified_text


@pytest.mark.parametrize("detector", MARKED)
def test_a_stream_finds_the_same(guardrail, detector):
    text = re.sub("[«»]", "", "\n\n".join(MARKED[detector]))
    assert "".join(guardrail.stream(text)) == guardrail.guard(text).modified_text
