//! The table of settings. Validation, the settings panel and `reins config` are all driven by it.

use super::kind::Kind;
use crate::view::SettingGroup::{self, Budget, General, Mail, Memory, Model, Routing, Safety, Shell, Web};

#[derive(Debug, PartialEq)]
pub struct Field {
    pub key: &'static str,
    pub variable: &'static str,
    pub group: SettingGroup,
    pub kind: Kind,
    pub default: &'static str,
    pub label: &'static str,
    pub help: &'static str,
}

macro_rules! fields {
    ($($name:ident = $key:literal, $variable:literal, $group:expr, $kind:expr, $default:literal,
        $label:literal, $help:literal;)+) => {
        $(pub const $name: &Field = &Field {
            key: $key, variable: $variable, group: $group, kind: $kind, default: $default, label: $label, help: $help,
        };)+
        pub const ALL: &[&Field] = &[$($name),+];
    };
}

const SECRET_STORES: &[(&str, &str)] = &[
    ("keychain", "System keychain"),
    ("environment", "Environment variables only"),
    ("memory", "Memory, until Reins quits"),
    ("file", "A file that only you can read"),
];
const SEARCH_BACKENDS: &[(&str, &str)] =
    &[("ddg", "DuckDuckGo"), ("brave", "Brave"), ("exa", "Exa"), ("searxng", "SearXNG")];
const BUDGET_MODES: &[(&str, &str)] =
    &[("enforce", "Stop before passing one"), ("warn", "Only warn"), ("shadow", "Only record")];
const MAIL_PROVIDERS: &[(&str, &str)] = &[("smtp", "SMTP"), ("resend", "Resend")];

fields! {
    BACKEND = "llmBackend", "ASSISTANT_LLM_BACKEND", Model, Kind::Backend, "builtin",
        "Back end", "Where conversations get their model, unless you pick another for one.";
    MODEL = "model", "ASSISTANT_MODEL", Model, Kind::Text, "",
        "Model", "Leave it empty for the back end's default, or say auto to have one chosen for each turn.";
    BASE_URL = "baseUrl", "ASSISTANT_BASE_URL", Model, Kind::Url, "",
        "Address", "The server's base URL.";
    API_KEY = "apiKey", "ASSISTANT_API_KEY", Model, Kind::Secret, "",
        "API key", "Sent only to the host that it was saved for.";
    PROXY_URL = "proxyUrl", "ASSISTANT_PROXY_URL", Model, Kind::Url, "http://localhost:8787",
        "Proxy address", "The base URL of the proxy back end.";
    PROXY_TOKEN = "authToken", "ASSISTANT_PROXY_TOKEN", Model, Kind::Secret, "",
        "Proxy token", "Sent only to the host that it was saved for.";

    WORKSPACE = "workspaceRoot", "ASSISTANT_WORKSPACE_DIR", General, Kind::Folder, "",
        "Workspace", "The folder that new conversations may read, and change with your approval.";
    ENABLE_SKILLS = "enableSkills", "ASSISTANT_ENABLE_SKILLS", General, Kind::Switch, "true",
        "Use skills", "The model is told each one's name and purpose, and loads it when it fits.";
    QUICK_HOTKEY = "quickHotkey", "ASSISTANT_QUICK_HOTKEY", General, Kind::Text, "CommandOrControl+Shift+Space",
        "Quick question hotkey", "Brings up a new conversation from any program. Say off for none.";
    SECRET_STORAGE = "secretStorage", "ASSISTANT_SECRET_STORAGE", General, Kind::Choice(SECRET_STORES), "keychain",
        "Keep new secrets in", "Where keys and passwords go when you save them.";

    BUDGET_MODE = "budgetMode", "ASSISTANT_BUDGET_MODE", Budget, Kind::Choice(BUDGET_MODES), "enforce",
        "At a limit", "Warnings come at 50, 75, 90 and 100%.";
    MONTH_LIMIT = "monthlyCostLimitUsd", "ASSISTANT_MONTHLY_COST_LIMIT_USD", Budget, Kind::Dollars, "",
        "Dollars a month", "For everything, by the calendar month.";
    DAY_LIMIT = "dailyCostLimitUsd", "ASSISTANT_DAILY_COST_LIMIT_USD", Budget, Kind::Dollars, "",
        "Dollars a day", "For everything, from local midnight.";
    CONVERSATION_LIMIT = "sessionCostLimitUsd", "ASSISTANT_SESSION_COST_LIMIT_USD", Budget, Kind::Dollars, "",
        "Dollars a conversation", "What was already spent counts.";
    CALL_LIMIT = "sessionCallLimit", "ASSISTANT_SESSION_CALL_LIMIT", Budget, Kind::Number(0, 1_000_000_000), "",
        "Model calls a conversation", "Retries count too.";
    JOB_LIMIT = "jobCostLimitUsd", "ASSISTANT_JOB_COST_LIMIT_USD", Budget, Kind::Dollars, "2",
        "Dollars a month for a new job", "Always enforced.";
    MODEL_PRICES = "modelPrices", "ASSISTANT_MODEL_PRICES", Budget, Kind::Prices, "",
        "Your own prices", "As model=IN/OUT, in dollars for a million tokens, separated by commas.";

    AUTO_QUALITY = "autoQuality", "ASSISTANT_AUTO_QUALITY", Routing, Kind::Percent, "50",
        "Cheaper or better", "0 is the cheapest model and 100 the best.";
    AUTO_MODELS = "autoModels", "ASSISTANT_AUTO_MODELS", Routing, Kind::Models, "",
        "Models to choose from", "As backend/model, separated by commas. Empty means those of the back ends that you set up.";
    JUDGE_PERCENT = "autoJudgePercent", "ASSISTANT_AUTO_JUDGE_PERCENT", Routing, Kind::Number(0, 100), "0",
        "Share of replies to judge, in %", "The strongest model grades these so that Auto learns faster. Each costs a call.";

    ENABLE_MEMORY = "enableMemory", "ASSISTANT_ENABLE_MEMORY", Memory, Kind::Switch, "true",
        "Remember facts", "When off, nothing is saved or recalled. What is stored stays until you forget it.";
    INSTRUCTIONS = "instructions", "ASSISTANT_INSTRUCTIONS", Memory, Kind::Paragraph, "",
        "Standing instructions", "Given to the model in every conversation.";

    ENABLE_WEB = "enableWeb", "ASSISTANT_ENABLE_WEB", Web, Kind::Switch, "false",
        "Search and read the web", "Queries go to the search provider.";
    SEARCH_BACKEND = "searchBackend", "ASSISTANT_SEARCH_BACKEND", Web, Kind::Choice(SEARCH_BACKENDS), "ddg",
        "Search provider", "If it fails, the others that you set up are tried.";
    BRAVE_KEY = "braveApiKey", "BRAVE_SEARCH_API_KEY", Web, Kind::Secret, "",
        "Brave key", "Needed to search with Brave.";
    EXA_KEY = "exaApiKey", "EXA_API_KEY", Web, Kind::Secret, "",
        "Exa key", "Needed to search with Exa.";
    SEARXNG_URL = "searxngUrl", "ASSISTANT_SEARXNG_URL", Web, Kind::Url, "",
        "SearXNG address", "The instance must have its JSON format switched on.";
    PRIVATE_HOSTS = "webPrivateHosts", "ASSISTANT_WEB_PRIVATE_HOSTS", Web, Kind::HostsWithPorts, "",
        "Private hosts", "Hosts on this machine or network that may be fetched, as host:port, separated by commas.";
    BATCH_ASK_ABOVE = "batchAskAboveCalls", "ASSISTANT_BATCH_ASK_ABOVE_CALLS", Web, Kind::Number(1, 10_000), "40",
        "Ask before research of more than", "Projected model calls for a look-up over a list.";
    BATCH_CEILING = "batchMaxCalls", "ASSISTANT_BATCH_MAX_CALLS", Web, Kind::Number(1, 10_000), "150",
        "Most research calls in a turn", "Items left over are reported as not checked.";

    ENABLE_SHELL = "enableShell", "ASSISTANT_ENABLE_SHELL", Shell, Kind::Switch, "false",
        "Run commands", "Each command asks first, and runs in a sandbox where there is one.";
    SHELL_TIMEOUT = "shellTimeoutMs", "ASSISTANT_SHELL_TIMEOUT_MS", Shell, Kind::Number(1, 86_400_000), "30000",
        "Time limit", "In milliseconds. A command and all its children are killed after this.";
    SHELL_HOSTS = "shellNetworkAllowlist", "ASSISTANT_SHELL_NETWORK_ALLOWLIST", Shell, Kind::Hosts, "",
        "Allowed hosts", "Hosts that commands may reach, subdomains included, separated by commas.";

    ENABLE_EMAIL = "enableEmail", "ASSISTANT_ENABLE_EMAIL", Mail, Kind::Switch, "false",
        "Send mail", "Every message is shown to you whole before it is sent.";
    EMAIL_PROVIDER = "emailProvider", "ASSISTANT_EMAIL_PROVIDER", Mail, Kind::Choice(MAIL_PROVIDERS), "smtp",
        "Send through", "Your mail account's SMTP server, or the Resend service.";
    EMAIL_FROM = "emailFrom", "ASSISTANT_EMAIL_FROM", Mail, Kind::Text, "",
        "From", "Your address, with or without your name. For a common provider, the servers below follow from it.";
    SMTP_HOST = "smtpHost", "ASSISTANT_SMTP_HOST", Mail, Kind::Text, "",
        "SMTP server", "TLS is required, except to this machine.";
    SMTP_PORT = "smtpPort", "ASSISTANT_SMTP_PORT", Mail, Kind::Number(1, 65_535), "587",
        "SMTP port", "465 for TLS; any other port uses STARTTLS.";
    SMTP_USER = "smtpUser", "ASSISTANT_SMTP_USER", Mail, Kind::Text, "",
        "SMTP user", "Usually your full address.";
    SMTP_PASS = "smtpPass", "ASSISTANT_SMTP_PASS", Mail, Kind::Secret, "",
        "SMTP password", "Often an app password. Sent only to the server that it was saved for.";
    RESEND_KEY = "resendApiKey", "ASSISTANT_RESEND_API_KEY", Mail, Kind::Secret, "",
        "Resend key", "Needed to send through Resend.";
    ENABLE_INBOX = "enableInbox", "ASSISTANT_ENABLE_INBOX", Mail, Kind::Switch, "false",
        "Read the inbox", "Mail that the model reads goes to its provider. Nothing is marked as read.";
    IMAP_HOST = "imapHost", "ASSISTANT_IMAP_HOST", Mail, Kind::Text, "",
        "IMAP server", "TLS is required, except to this machine.";
    IMAP_PORT = "imapPort", "ASSISTANT_IMAP_PORT", Mail, Kind::Number(1, 65_535), "993",
        "IMAP port", "993 for TLS; any other port uses STARTTLS.";
    IMAP_USER = "imapUser", "ASSISTANT_IMAP_USER", Mail, Kind::Text, "",
        "IMAP user", "Your address, unless you give another.";
    IMAP_PASS = "imapPass", "ASSISTANT_IMAP_PASS", Mail, Kind::Secret, "",
        "IMAP password", "For a common provider, the SMTP password serves. Sent only to the server that it was saved for.";
    CALENDARS = "calendarSubscriptions", "ASSISTANT_CALENDAR_SUBSCRIPTIONS", Mail, Kind::Secret, "",
        "Calendar subscriptions", "Addresses of ICS feeds, separated by spaces. They are kept like passwords.";

    CONFIRM_RISKY = "confirmRiskyRequests", "ASSISTANT_CONFIRM_RISKY_REQUESTS", Safety, Kind::Switch, "false",
        "Confirm consequential requests", "Ask before a message about sending, paying, deleting or posting reaches a model.";
    MAX_ROUNDS = "maxRounds", "ASSISTANT_MAX_ROUNDS", Safety, Kind::Number(1, 1_000), "40",
        "Rounds of tools in a turn", "After this many, the turn pauses and offers to continue.";
    HOOK_RUN_START = "hookRunStart", "ASSISTANT_HOOK_RUN_START", Safety, Kind::Text, "",
        "Hook at the start of a run", "A command of yours. Hooks run with your full power, outside the sandbox.";
    HOOK_BEFORE_TOOL = "hookBeforeTool", "ASSISTANT_HOOK_BEFORE_TOOL", Safety, Kind::Text, "",
        "Hook before a tool call", "It can refuse the call or rewrite it. If it fails, the call is blocked.";
    HOOK_AFTER_TOOL = "hookAfterTool", "ASSISTANT_HOOK_AFTER_TOOL", Safety, Kind::Text, "",
        "Hook after a tool call", "It can rewrite the output. If it fails, the output is withheld.";
    HOOK_RUN_END = "hookRunEnd", "ASSISTANT_HOOK_RUN_END", Safety, Kind::Text, "",
        "Hook at the end of a run", "It is given the status and the reply.";
    SKIP_PERMISSIONS = "dangerouslySkipPermissions", "ASSISTANT_DANGEROUSLY_SKIP_PERMISSIONS", Safety, Kind::Switch, "false",
        "Skip every approval", "Dangerous: anything that the assistant reads could make it act in your name.";
}

/// Each back end has its own value for these.
pub const PER_BACKEND: [&Field; 3] = [MODEL, BASE_URL, API_KEY];
