"""Credentials that announce their issuer: kind -> pattern.

Lengths are lower bounds, as providers lengthen their keys without notice, and the tail of a longer
key must not be left behind. `@` stands for a letter or digit, `%` for those with `_` and `-`,
`&` for a character of base64 and `!` for a lower-case hex digit.
"""

_CLASSES = str.maketrans(
    {"@": "[A-Za-z0-9]", "%": r"[\w-]", "&": "[A-Za-z0-9+/=]", "!": "[0-9a-f]"}
)
_FORMATS = {
    # Models and their tooling
    "openai_api_key": "sk-(?:(?:proj|svcacct|admin|None)-%{20,}|@{32,})",
    "anthropic_api_key": r"sk-ant-[a-z]{3,8}\d\d-%{20,}",
    "google_api_key": r"AIza%{35,}|AQ\.A%{40,}",
    "huggingface_token": "(?:hf|api_org)_@{34,}",
    "groq_api_key": "gsk_@{48,}",
    "openrouter_api_key": "sk-or-v1-@{48,}",
    "replicate_token": "r8_@{37,}",
    "xai_api_key": "xai-@{60,}",
    "perplexity_api_key": "pplx-@{40,}",
    "bedrock_api_key": "(?:ABSK|bedrock-api-key-)&{100,}",
    "cerebras_api_key": "csk-@{40,}",
    "fireworks_api_key": "fw_@{22,}",
    "nvidia_api_key": "nvapi-%{60,}",
    "together_api_key": "tgp_v1_%{40,}",
    "langsmith_api_key": "lsv2_(?:pt|sk)_!{32}_!{10,}",
    "langfuse_secret_key": "sk-lf-!{8}-[0-9a-f-]{27}",
    "pinecone_api_key": r"pcsk_\w{50,}",
    "tavily_api_key": "tvly-(?:dev-|prod-)?@{30,}",
    "wandb_api_key": r"wandb_v1_\w{60,}",
    # Clouds and hosting
    "aws_access_key": r"(?P<value>A[KS]IA[A-Z0-9]{16})(?:\b|_\b)",
    "google_oauth_secret": "GOCSPX-%{28,}",
    "google_oauth_token": r"ya29\.(?:[a-z]\.)?%{40,}|1//0%{40,}",
    "azure_api_key": "@{52}JQQJ99@{26,}",
    "azure_client_secret": r"[\w~.-]{3}[78]Q~[\w~.-]{31,}",
    "alibaba_access_key": r"LTAI@{16,20}\b",
    "cloudflare_token": "cf(?:k|ut|at)_@{40,}",
    "digitalocean_token": "do[opr]_v1_!{64,}",
    "fly_token": "fm2_&{100,}|fo1_%{43,}",
    "heroku_token": "HRKU-%{36,}",
    "netlify_token": "nf[pcoub]_@{36,}",
    "vercel_token": "vc[piark]_@{40,}",
    "tailscale_key": "tskey-[a-z]{3,8}-@{8,20}-@{20,}",
    # Data and operations
    "databricks_token": r"dapi!{32,}(?:-\d)?",
    "supabase_key": "sbp_!{40,}|sb_secret_%{30,}",
    "planetscale_token": "pscale_(?:tkn|pw|oauth)_%{32,}",
    "doppler_token": r"dp\.[a-z]{2,5}\.(?:%{2,35}\.)?@{40,}",
    "vault_token": r"hv[sbr]\.%{24,}",
    "terraform_token": r"@{14}\.atlasv1\.%{60,}",
    "pulumi_token": "pul-!{40,}",
    "onepassword_token": "ops_eyJ[A-Za-z0-9+/=_-]{100,}",
    "age_secret_key": "AGE-SECRET-KEY-1[A-Z0-9]{58,}",
    "grafana_token": "glsa_@{32}_!{8}|glc_&{32,}",
    "new_relic_key": "NRAK-[A-Z0-9]{27,}",
    "sentry_token": "sntry[usai]_[A-Za-z0-9+/=_]{60,}",
    "dynatrace_token": r"dt0[a-z]\d\d\.@{8,24}\.@{64,}",
    # Code hosts and builds
    "github_token": r"gh[pousr]_(?:\d+_%{10,}\.%{10,}\.%{10,}|@{36,})|github_pat_\w{60,}",
    "gitlab_token": r"gl(?:pat|dt|rt|cbt|ptt|oas|ft|imt|agent|soat)-%{20,}(?:\.@{2}\.@{9})?",
    "atlassian_token": "AT[AC]TT3[A-Za-z0-9_=-]{100,}",
    "bitbucket_app_password": "ATBB@{28,}",
    "circleci_token": "CCIP(?:AT|RJ)_@{20,24}_!{40,}",
    "buildkite_token": "bk(?:ua|aa|ct)_@{40,}",
    "sonar_token": "sq[uap]_!{40,}",
    "postman_api_key": "PMAK-!{24}-!{34,}",
    # Package registries
    "pypi_token": "pypi-AgE%{50,}",
    "npm_token": "npm_@{36,}",
    "rubygems_api_key": "rubygems_!{48,}",
    "nuget_api_key": r"oy2[a-z0-9]{43}\b",
    "docker_token": "dckr_[po]at_%{27,}",
    "artifactory_token": "AKCp@{69,}|cmVmdGtu@{56,}",
    # Chat and work
    "slack_token": r"(?:xox[abeprs]|xapp)-\d{1,14}-[A-Za-z0-9-]{20,}",
    "slack_webhook": r"https://hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{40,}",
    "discord_token": r"[MNO]%{23,27}\.%{6}\.%{27,}",
    "discord_webhook": r"https://discord(?:app)?\.com/api/webhooks/\d{17,20}/%{60,}",
    "telegram_bot_token": r"(?:bot)?\d{8,10}:AA%{33,}",
    "twilio_api_key": r"SK!{32}\b",
    "notion_token": "(?:ntn|secret)_@{43,}",
    "linear_api_key": "lin_(?:api|oauth)_@{40,}",
    "figma_token": "figd_%{40,}",
    "airtable_token": r"pat@{14}\.!{64,}",
    "hubspot_token": r"pat-(?:na|eu)\d-!{8}-[0-9a-f-]{27}",
    # Mail
    "sendgrid_api_key": r"SG\.%{22}\.%{43,}",
    "mailgun_api_key": r"key-!{32}\b",
    "mailchimp_api_key": r"!{32}-us\d\d?\b",
    "brevo_api_key": "x(?:key|smtp)sib-!{64}-@{16,}",
    "resend_api_key": "re_@{8}_@{24,}",
    # Payments
    "stripe_secret_key": "[sr]k_(?:live|test|org)_@{24,}",
    "webhook_secret": "whsec_&{32,}",
    "square_token": "sq0(?:atp|csp)-%{22,}",
    "shopify_token": "shp(?:at|ca|pa|ss)_!{32,}",
    "braintree_token": r"access_token\$production\$@{16}\$!{32}",
    "plaid_token": "access-(?:production|development)-!{8}-[0-9a-f-]{27}",
    # Any issuer
    "jwt": r"eyJ%{10,}\.eyJ%{4,}\.%{16,}",
}
FORMATS = {kind: pattern.translate(_CLASSES) for kind, pattern in _FORMATS.items()}
