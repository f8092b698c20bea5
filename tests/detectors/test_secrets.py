"""Every key here is made at run time from a seed, so that none is committed."""

import base64
import json
import random
import re
import string
from itertools import count

import pytest

from hookwright import BlockedError
from hookwright_builtins.detectors.secrets.formats import FORMATS

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "d": "123456789",
}
UUID = "{h8}-{h4}-{h4}-{h4}-{h12}"
SHAPES = {
    "openai_api_key": "sk-{a48} sk-proj-{u156} sk-svcacct-{u156}",
    "anthropic_api_key": "sk-ant-api03-{u93}AA sk-ant-admin01-{u93}AA sk-ant-oat01-{u95}",
    "google_api_key": "AIza{u35} AQ.Ab{u48}",
    "huggingface_token": "hf_{a34}",
    "groq_api_key": "gsk_{a52}",
    "openrouter_api_key": "sk-or-v1-{h64}",
    "replicate_token": "r8_{a37}",
    "xai_api_key": "xai-{a80}",
    "perplexity_api_key": "pplx-{a48}",
    "bedrock_api_key": "ABSK{b127}=",
    "cerebras_api_key": "csk-{l48}",
    "fireworks_api_key": "fw_{a24}",
    "nvidia_api_key": "nvapi-{u64}",
    "together_api_key": "tgp_v1_{u43}",
    "langsmith_api_key": "lsv2_pt_{h32}_{h10}",
    "langfuse_secret_key": f"sk-lf-{UUID}",
    "pinecone_api_key": "pcsk_{a6}_{a63}",
    "tavily_api_key": "tvly-dev-{a32}",
    "wandb_api_key": "wandb_v1_{a27}_{a49}",
    "aws_access_key": "AKIA{U16} ASIA{U16}",
    "google_oauth_secret": "GOCSPX-{u28}",
    "google_oauth_token": "ya29.{u160} 1//0{u99}",
    "azure_api_key": "{a52}JQQJ99{a26}",
    "azure_client_secret": "{a3}8Q~{u34}",
    "alibaba_access_key": "LTAI{a20}",
    "cloudflare_token": "cfut_{a48}",
    "digitalocean_token": "dop_v1_{h64}",
    "fly_token": "fm2_{b400}",
    "heroku_token": "HRKU-{u60}",
    "netlify_token": "nfp_{a36}",
    "vercel_token": "vcp_{a56}",
    "tailscale_key": "tskey-auth-{a12}-{a32}",
    "databricks_token": "dapi{h32}-2",
    "supabase_key": "sbp_{h40} sb_secret_{u31}",
    "planetscale_token": "pscale_pw_{u43}",
    "doppler_token": "dp.pt.{a43} dp.st.dev.{a43}",
    "vault_token": "hvs.{u91}",
    "terraform_token": "{a14}.atlasv1.{a67}",
    "pulumi_token": "pul-{h40}",
    "onepassword_token": "ops_eyJ{a600}",
    "age_secret_key": "AGE-SECRET-KEY-1{U58}",
    "grafana_token": "glsa_{a32}_{h8}",
    "new_relic_key": "NRAK-{U27}",
    "sentry_token": "sntryu_{h64}",
    "dynatrace_token": "dt0c01.{U24}.{U64}",
    "github_token": "ghp_{a36} github_pat_{a22}_{a59} ghs_{d6}_{u36}.{u300}.{u86}",
    "gitlab_token": "glpat-{u20} glrt-{u40}.01.{l9}",
    "atlassian_token": "ATATT3{u177}={U8}",
    "bitbucket_app_password": "ATBB{a32}",
    "circleci_token": "CCIPAT_{a22}_{h40}",
    "buildkite_token": "bkua_{l53}",
    "sonar_token": "squ_{h40}",
    "postman_api_key": "PMAK-{h24}-{h34}",
    "pypi_token": "pypi-AgE{u170}",
    "npm_token": "npm_{a36}",
    "rubygems_api_key": "rubygems_{h48}",
    "nuget_api_key": "oy2{l43}",
    "docker_token": "dckr_pat_{u27}",
    "artifactory_token": "AKCp{a69}",
    "slack_token": "xoxb-{d13}-{d13}-{a24} xapp-1-{U11}-{d13}-{h64}",
    "slack_webhook": "https://hooks.slack.com/services/T{U10}/B{U10}/{a24}",
    "discord_token": "MT{a24}.{u6}.{u38}",
    "discord_webhook": "https://discord.com/api/webhooks/{d19}/{u68}",
    "telegram_bot_token": "{d10}:AA{u33}",
    "twilio_api_key": "SK{h32}",
    "notion_token": "ntn_{a46}",
    "linear_api_key": "lin_api_{a40}",
    "figma_token": "figd_{u40}",
    "airtable_token": "pat{a14}.{h64}",
    "hubspot_token": f"pat-na1-{UUID}",
    "sendgrid_api_key": "SG.{u22}.{u43}",
    "mailgun_api_key": "key-{h32}",
    "mailchimp_api_key": "{h32}-us21",
    "brevo_api_key": "xkeysib-{h64}-{a16}",
    "resend_api_key": "re_{a8}_{a24}",
    "stripe_secret_key": "sk_live_{a24} rk_test_{a99}",
    "webhook_secret": "whsec_{a32}",
    "square_token": "sq0csp-{u43}",
    "shopify_token": "shpat_{h32}",
    "braintree_token": "access_token$production${l16}${h32}",
    "plaid_token": f"access-production-{UUID}",
    "jwt": "eyJ{u33}.eyJ{u80}.{u43}",
}


def dummy(shape, seed=0):
    """`{h8}` becomes eight random hex digits, and so on."""
    chance = random.Random(f"{shape}{seed}")
    return re.sub(
        r"\{(\w)(\d+)}", lambda m: "".join(chance.choices(ALPHABETS[m[1]], k=int(m[2]))), shape
    )


def pem(label="RSA PRIVATE KEY", headers=""):
    body = base64.encodebytes(random.Random(0).randbytes(350)).decode()
    return f"-----BEGIN {label}-----\n{headers}{body}-----END {label}-----"


def test_every_format_has_a_shape_here():
    assert SHAPES.keys() == FORMATS.keys()


@pytest.mark.parametrize("kind", SHAPES)
def test_a_key_is_found_once_and_whole(found, kind):
    settings = ["Use {} now.", "API_KEY={}", r'"one\n{}"', "Authorization: Bearer {}", "密钥{}。"]
    settings += [r"\u201c{}\u201d", "\x1b[32m{}\x1b[0m"]
    for shape in SHAPES[kind].split():
        for seed, setting in enumerate(settings):
            key = dummy(shape, seed % 5)
            assert found(setting.format(key)) == [(kind, key)]


@pytest.mark.parametrize(
    ("kind", "setting", "shape"),
    [
        ("url_password", "db://demo:{}@host.test", "demo"),
        ("url_password", "redis://:{}@cache.test:6379/0", "{a5}@${a5}"),
        ("aws_secret_key", "aws_secret_access_key = {}", "{b40}"),
        ("azure_storage_key", "AccountName=a;AccountKey={};", "{b86}=="),
        ("authorization", "-H 'Authorization: Basic {}'", "{b27}="),
        ("authorization", "Bearer {}", "{a40}"),
        ("generic_secret", '{{"client_secret": "{}"}}', "{u32}"),
        ("generic_secret", "MISTRAL_API_KEY={}", "{a32}"),
        ("generic_secret", "the api key is {}.", "{h32}"),
        ("generic_secret", "?token={}&page=2", UUID),
        ("password", "Server=db;Password={};", "Q7{a8}!"),
        ("aws_access_key", "_{}_", "AKIA{U16}"),
        ("aws_secret_key", "AWS Secret Access Key [None]: {}", "{b40}"),
        ("url_password", "https://{}@code.test/a/b", "{h40}"),
        ("url_password", "db://kim:{}@host/a@b", "Q7q{a4}/{a6}"),
        ("generic_secret", 'api_key: str = "{}"', "{a32}"),
        ("generic_secret", "API_KEY_PROD={}", "{a32}"),
        ("generic_secret", "AZURE_OPENAI_KEY={}", "{h32}"),
        ("generic_secret", "ENV API_KEY {}", "{a32}"),
        ("generic_secret", "- name: API_KEY\n  value: {}", "{a32}"),
        ("generic_secret", '<add key="ApiKey" value="{}"/>', "{a32}"),
        ("generic_secret", '{{"auth": "{}"}}', "{b39}="),
        ("generic_secret", "SECRET_KEY = '{}'", "{l9}(#{l9}$={l9}&*{l9}"),
        ("generic_secret", "client_secret={}&a=1", "{a20}%2B{a20}"),
        ("generic_secret", 'api_key="{}"', "{a20}!{a20}"),
        *(("password", 'password="{}"', f"Q7q{mark}{{a9}}") for mark in (".", "**", "%s", ",")),
        ("password", "password='{}'", "$Q7q{a9}; {a8}"),
        ("password", "password={}", "{a300}"),
        ("password", "<password>{}</password>", "Q7q{a11}"),
        ("password", "**Password:** {}", "Q7q{a11}"),
        ("password", "(login --password {})", "Q7q{a8})X"),
        ("password", "mysql -u root -p{} shop", "Q7q{a11}"),
        ("password", "curl -u admin:{} host", "Q7q{a11}"),
        ("password", "CREATE USER kim WITH PASSWORD '{}';", "Q7q{a11}"),
        ("password", "define('DB_PASSWORD', '{}');", "Q7q{a11}"),
        ("password", "my password is {} today", "Q7q{a8}"),
    ],
)
def test_secrets_known_by_their_place(found, kind, setting, shape):
    value = dummy(shape)
    assert found(setting.format(value)) == [(kind, value)]


@pytest.mark.parametrize(
    "key",
    [
        pem(),
        pem("OPENSSH PRIVATE KEY").replace("\n", "\r\n    "),
        pem("PGP PRIVATE KEY BLOCK", "Comment: a note\n\n"),
        pem(headers="Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"),
        json.dumps(pem("PRIVATE KEY"))[1:-1],
        pem().replace("\n", '\\n" +\n  "'),
        pem()[:150],
        pem().replace("\n", "\n    12\t"),
        pem().replace("\n", "\n-"),
        pem().replace("\n", "<br>"),
        pem()[:150] + "\n...\n" + pem()[300:],
        "\n2024-01-05 10:00:00 ".join(pem().split("\n")[:4]),
    ],
    ids=count(),
)
def test_a_private_key_is_found_whole(found, guardrail, key):
    text = f"Here: {key} and so on"
    assert found(text) == [("private_key", key)]
    released = []
    with pytest.raises(BlockedError):
        released.extend(guardrail.stream(text))
    assert "Here: ".startswith("".join(released))


def test_a_private_key_in_a_list_of_lines(guardrail):
    lines = pem().split("\n")
    safe = guardrail.redact_data(["Here:", *lines, "done"])
    assert safe == ["Here:", *["<private_key>"] * len(lines), "done"]


def test_a_secret_in_data_is_found_whole(guardrail):
    data = {"password": dummy('Q7q"{a6};{a6}'), "env": {"name": "API_KEY", "value": dummy("{a32}")}}
    safe = {"password": "<password>", "env": {"name": "API_KEY", "value": "<generic_secret>"}}
    assert guardrail.redact_data(data) == safe


@pytest.mark.parametrize(
    "shape",
    [
        "API_KEY=${TOKEN} token: {{ secrets.DEPLOY_TOKEN }} secret=<paste-the-secret-here>",
        'api_key="your-key-here" api_key="replace-with-your-api-key-123"',
        "sk-ant-api03-put-your-own-key-here sk-proj-" + "x" * 40,
        "postgres://user:password@db https://u:${PASSWORD}@h https://u:***@h https://u:%s@h",
        "token = self.tokenizer.ids_to_tokens2(ids); secret = settings.OAUTH2_CLIENT_SECRET",
        "password = getpass2() password = newPassword2 password is SHA256-hashed",
        "next_page_token={a40} ClientToken: {a32}",
        "arn:aws:secretsmanager:eu-west-1:1:secret:Prod2Db-{a6}",
        "risk-{a40} pk_live_{a24} sha256={h64} Bearer authentication-scheme",
        "A key file starts with -----BEGIN PRIVATE KEY----- and goes on.",
        pem("PUBLIC KEY"),
        "changed password: 2024-03-15T10:22:01Z Failed password: 127.0.0.1:5522",
        '"@ask/password": "^4.0.10-rc.1" passwd: 1:4.13+dfsg1-1 /etc/passwd:root:x:0:0:root',
        "Change password: Settings>Security>2FA password: vault:secret/data/db#pw1",
        "password: ENC[AES256_GCM,data:abc] token: 0x{h40} PUBLIC_KEY={a32}",
        'password = "${DB_PASSWORD_2}" password: "Password must have 8+ characters"',
        "the password Argon2id hashes, at http://host:8080/a1/B2@c",
    ],
)
def test_placeholders_and_code_are_no_secrets(found, shape):
    assert found(dummy(shape)) == []


def test_each_repeat_is_a_finding(found):
    one, two = dummy("ghp_{a36}", 1), dummy("ghp_{a36}", 2)
    assert [value for _, value in found(f"x {one} y {two} z {one}")] == [one, two, one]


def test_a_comment_cannot_allow_a_secret(guardrail):
    assert guardrail.scan(dummy("key = 'ghp_{a36}'  # pragma: allowlist secret")).blocked
