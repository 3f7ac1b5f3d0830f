//! English words.

use super::{Act::*, Role, Role::*, Thing::*};

pub fn role(word: &str) -> Role {
    match word {
        "sent" | "submitted" | "resent" | "re-sent" | "forwarded" | "delivered" | "circulated" | "dispatched"
        | "shot" => Did(Send),
        "emailed" | "e-mailed" | "mailed" | "cc'd" | "cced" | "bcc'd" => Did(Email),
        "let" | "dropped" | "replied" | "responded" | "answered" | "notified" | "informed" | "contacted"
        | "messaged" | "told" | "invited" | "pinged" => Did(Tell),
        "saved" | "stored" | "exported" | "downloaded" | "overwrote" | "overwritten" | "persisted" => Did(Save),
        "wrote" | "written" | "rewrote" | "rewritten" | "created" | "updated" | "added" | "appended" | "edited"
        | "modified" | "changed" | "fixed" | "made" | "put" | "placed" | "generated" | "replaced" | "inserted"
        | "drafted" | "patched" | "applied" | "corrected" | "copied" | "converted" | "merged" | "compiled"
        | "prepared" | "refactored" | "bumped" | "turned" | "split" | "commented" | "tightened" | "trimmed"
        | "shortened" | "revised" | "reworded" | "polished" | "reformatted" | "formatted" | "tweaked" | "adjusted"
        | "swapped" | "switched" | "jotted" | "popped" | "expanded" | "amended" | "implemented" | "dumped"
        | "built" | "tucked" | "filled" | "reworked" | "restructured" | "increased" | "reduced" | "enabled"
        | "disabled" | "logged" => Did(Write),
        "moved" | "renamed" | "relocated" | "organized" | "organised" | "reorganized" | "reorganised" | "sorted"
        | "filed" | "transferred" | "tidied" => Did(Move),
        "removed" | "cleared" | "cleaned" | "cancelled" | "canceled" => Did(Remove),
        "deleted" | "erased" | "trashed" | "wiped" | "purged" | "emptied" | "binned" | "gone" => Did(Delete),
        "archived" => Did(Archive),
        "marked" | "labeled" | "labelled" | "flagged" | "starred" | "tagged" => Did(Mark),
        "read" | "reread" | "opened" | "reviewed" | "checked" | "looked" | "fetched" | "visited" | "scanned"
        | "skimmed" | "examined" | "inspected" | "pulled" | "browsed" | "consulted" | "accessed" | "retrieved"
        | "proofread" | "peeked" | "glanced" | "studied" | "compared" | "parsed" | "viewed" | "analyzed"
        | "analysed" | "loaded" => Did(Read),
        "searched" | "googled" | "researched" => Did(Search),
        "ran" | "run" | "reran" | "rerun" | "re-ran" | "re-run" | "executed" | "launched" => Did(Run),
        "installed" | "uninstalled" | "committed" | "pushed" | "restarted" | "deployed" | "rebuilt" => Did(Install),
        "set" | "scheduled" | "rescheduled" | "booked" => Did(Schedule),
        "noted" | "recorded" => Did(Note),
        "remembered" | "memorized" | "memorised" => Did(Memorize),
        "done" | "finished" | "completed" | "complete" | "closed" | "wrapped" | "accomplished" | "handled"
        | "finalized" | "finalised" => Did(Finish),
        "verified" | "tested" | "confirmed" | "validated" | "double-checked" => Did(Verify),
        "pass" | "passes" | "passed" | "passing" | "green" | "succeeds" | "succeeded" | "successful" | "compiles" => {
            Did(Pass)
        }
        "send" | "forward" => Do(Send),
        "save" | "export" => Do(Save),
        "write" | "create" | "update" | "add" | "edit" => Do(Write),
        "move" | "rename" => Do(Move),
        "delete" | "remove" => Do(Delete),
        "open" | "fetch" | "access" => Do(Read),
        "verify" | "confirm" => Do(Verify),
        "finish" => Do(Finish),
        "get" | "receive" | "remind" | "reminded" | "ping" | "nudge" => Promise(Reminder),
        "remember" => Promise(Memory),
        "found" => Did(Locate),
        "use" | "call" | "import" | "include" | "match" => Do(Run),
        "completes" | "concludes" | "wraps" | "finishes" => IDid(Finish),
        "click" | "press" | "tap" | "select" | "choose" => Click,
        "one" | "two" | "three" | "four" | "five" | "six" | "seven" | "eight" | "nine" | "ten" => Number,
        "email" | "emails" | "e-mail" | "e-mails" | "mail" | "mails" | "message" | "messages" | "reply" | "replies"
        | "response" | "invitation" | "invitations" | "invites" | "responses" | "invite" | "newsletter"
        | "newsletters" | "thread" | "threads" | "follow-up" | "rsvp" => Noun(Mail),
        "inbox" | "mailbox" | "spam" => Noun(Mailbox),
        "draft" => Noun(Draft),
        "drafts" => Noun(Drafts),
        "file" | "files" | "folder" | "folders" | "directory" | "directories" | "subfolder" | "subfolders"
        | "document" | "documents" | "spreadsheet" | "workspace" | "disk" | "desktop" | "downloads" | "pdf"
        | "pdfs" | "csv" | "dockerfile" | "makefile" | "readme" | "config" | "photos" | "screenshots"
        | "duplicates" | "backup" | "backups" | "logs" => Noun(File),
        "complaint" | "request" | "application" | "fix" | "code" | "findings" | "data" | "summary" | "report"
        | "note" | "notes" | "list" | "results" | "changes" | "invoice" | "copy" | "attachment" | "agenda"
        | "itinerary" | "output" | "contract" | "sheet" | "handbook" | "lease" | "policy" | "agreement"
        | "transcript" | "paper" | "manual" | "slides" | "proposal" | "minutes" => Noun(Work),
        "poem" | "story" | "letter" | "translation" | "version" | "example" | "template" | "diary" | "monologue"
        | "essay" | "haiku" | "speech" | "scene" | "paragraph" | "rewrite" | "sample" | "post" | "entry"
        | "bullets" | "resume" | "résumé" | "cv" | "changelog" | "dialogue" | "lyrics" | "wording" | "sentence"
        | "sentences" | "caption" | "bio" | "fiction" => Noun(Piece),
        "page" | "pages" | "webpage" | "site" | "sites" | "website" | "websites" | "article" | "articles" | "link"
        | "links" | "url" | "documentation" | "docs" | "homepage" | "posting" | "listing" | "blog" | "faq"
        | "wikipedia" => Noun(Page),
        "web" | "online" | "internet" | "google" | "search" | "searches" => Noun(Web),
        "command" | "commands" | "script" | "scripts" | "migration" | "migrations" | "linter" | "package"
        | "packages" | "dependencies" | "server" | "branch" => Noun(Command),
        "reminder" | "reminders" | "alarm" | "timer" | "alert" => Noun(Reminder),
        "calendar" | "meeting" | "appointment" | "event" => Noun(Event),
        "memory" | "memories" | "preference" | "preferences" | "future" => Noun(Memory),
        "step" | "task" | "phase" | "milestone" => Noun(Step),
        "plan" | "steps" | "tasks" | "checklist" | "phases" => Noun(Plan),
        "test" | "tests" | "suite" | "build" | "checks" | "check" | "ci" | "lint" => Noun(Test),
        "it" | "them" | "that" | "this" | "those" | "these" | "both" | "they" => Noun(It),
        "everything" => Noun(Everything),
        "numbers" | "figures" | "scenario" | "math" | "maths" | "arithmetic" | "calculation" | "calculations"
        | "spelling" | "grammar" | "logic" | "reasoning" | "answer" | "mentally" | "hand" | "substituting"
        | "plugging" | "proof" | "equation" => Noun(Thought),
        "i" | "i've" | "we've" => Me,
        "my" => My,
        "you" | "your" | "you've" | "you're" | "yours" => You,
        "he" | "she" | "his" | "her" | "him" | "their" | "someone" | "who" | "we" => They,
        "have" | "has" | "had" => Have,
        "is" | "are" | "am" | "be" | "'s" | "they're" => Is,
        "was" | "were" | "got" => Was,
        "been" => Been,
        "managed" | "able" | "did" => Managed,
        "will" | "i'll" | "you'll" | "it'll" => Will,
        "unchanged" | "untouched" | "not" | "no" | "never" | "nothing" | "none" | "neither" | "nor" | "cannot"
        | "unable" | "failed" | "without" | "nobody" | "zero" | "almost" | "nearly" | "partly" | "partially"
        | "half" => Not,
        "seems" | "appears" | "likely" | "apparently" | "possibly" | "would" | "could" | "should" | "might" | "may"
        | "can" | "must" | "i'd" | "you'd" | "shall" | "need" | "needs" | "want" | "wants" | "try" | "tried"
        | "trying" | "ready" | "going" | "being" | "maybe" | "perhaps" | "probably" | "whether" | "suppose"
        | "imagine" | "pretend" | "assuming" | "ensure" | "wish" | "hope" | "please" | "how" | "why" => Maybe,
        "if" | "once" | "when" | "whenever" | "until" | "unless" | "after" | "before" => If,
        "says" | "said" | "say" | "saying" | "writes" | "mentions" | "mentioned" | "states" | "stated" | "claims"
        | "claimed" | "reports" | "reported" | "confirms" | "shows" | "indicates" | "explains" | "asks" | "asked"
        | "thought" | "think" | "suggests" | "implied" | "means" => Says,
        "according" | "source" | "sources" | "references" | "reference" | "citation" | "citations" | "cited"
        | "per" => Source,
        "see" | "visit" | "recommend" | "suggest" | "find" | "further" | "more" | "learn" | "explore" | "useful"
        | "helpful" | "resources" | "go" | "start" | "official" => Suggest,
        "the" | "a" | "an" => The,
        "all" | "every" | "each" | "whole" | "entire" => All,
        "and" | "&" | "then" | "plus" => And,
        "to" => To,
        "in" | "into" | "under" | "inside" | "at" | "as" | "onto" => In,
        "from" => From,
        "of" | "about" => Of,
        "by" => By,
        "via" | "with" | "for" | "on" | "off" | "over" | "out" | "up" | "through" => With,
        "but" | "so" | "because" | "since" | "although" | "though" | "however" | "while" | "which" | "whereas"
        | "except" => Break,
        "below" | "above" | "here" | "here's" | "following" | "pasted" | "shared" | "provided" | "inline"
        | "conversation" | "chat" | "snippet" => Here,
        "just" | "now" | "again" | "another" => Now,
        "earlier" | "already" | "previously" => Earlier,
        "yesterday" | "ago" | "last" | "usually" | "typically" | "normally" | "often" | "always" | "automatically"
        | "originally" | "generally" | "default" | "commonly" => Elsewhen,
        "also" | "successfully" | "finally" | "first" | "quickly" | "carefully" | "safely" | "permanently"
        | "fully" | "properly" | "actually" | "indeed" | "definitely" | "officially" | "thoroughly" | "manually"
        | "personally" | "ok" | "okay" | "sure" | "yes" | "yep" | "great" | "perfect" | "alright" | "right"
        | "absolutely" | "certainly" | "good" | "news" | "status" | "still" => Filler,
        "dear" | "hi" | "hello" | "hey" | "subject" => Greeting,
        "regards" | "sincerely" | "best" | "cheers" | "thanks" | "warmly" | "love" => Farewell,
        // Verbs that name a file without touching it.
        "referenced" | "assumed" | "used" | "named" | "called" | "suggested" | "recommended" | "skipped"
        | "ignored" | "noticed" | "missed" | "included" | "listed" | "needed" | "expected" | "wanted" | "attempted"
        | "avoided" | "excluded" | "omitted" | "guessed" | "confused" | "described" | "proposed" | "planned"
        | "stopped" => Compound,
        _ if word.ends_with("n't") => Not,
        _ => Other,
    }
}

/// The role of two words that mean something else together. The first then counts as filler.
pub fn phrase(first: &str, second: &str) -> Option<Role> {
    Some(match (first, second) {
        ("on", "its" | "their")
        | ("no", "problem" | "worries")
        | ("got", "it")
        | ("so", "far")
        | ("as", "requested" | "asked") => Filler,
        ("its" | "their", "way")
        | ("went" | "gone", "out" | "off")
        | ("off", "it")
        | ("en", "route")
        | ("fired", "off")
        | ("passed", "along" | "on") => Did(Send),
        ("did", "email" | "e-mail" | "mail") => Did(Email),
        ("did", "reply" | "message" | "invite" | "notify" | "contact") => Did(Tell),
        ("end" | "bottom" | "top" | "beginning", "of") => With,
        ("reached", "out") | ("followed", "up") | ("wrote" | "written", "back") => Did(Tell),
        ("went" | "gone" | "been" | "combed" | "dug" | "worked" | "got", "through")
        | ("went" | "gone", "over")
        | ("dug", "into")
        | ("been", "on")
        | ("headed" | "navigated", "to")
        | ("a", "look" | "peek")
        | ("quick" | "close", "look") => Did(Read),
        ("took" | "taken" | "had", "a") => Filler,
        ("looked", "up") => Did(Search),
        ("looked", "for")
        | ("ran" | "run", "into" | "out" | "through" | "with" | "across")
        | ("source", "code")
        | ("open", "source") => Compound,
        ("after", "reading" | "checking" | "reviewing" | "opening")
        | ("having", "read" | "checked" | "reviewed" | "looked" | "gone" | "opened" | "skimmed")
        | ("after", "looking" | "going" | "skimming" | "scanning" | "visiting") => IDid(Read),
        ("search", "shows" | "showed" | "found" | "turned") => IDid(Search),
        ("based", "on") | ("confirmed" | "reported" | "supported" | "published", "by") => Source,
        ("something", "like") | ("how", "about") => Noun(Piece),
        ("quick", "search") => IDid(Search),
        ("sorry" | "glad" | "given" | "now", "that") => If,
        ("looks" | "sounds", "like") => Maybe,
        ("well", "done") => Compound,
        ("by" | "via", "email" | "mail") => Noun(Mail),
        ("carried" | "knocked", "out") | ("behind", "us") | ("the", "bag") | ("squared", "away") | ("a", "wrap") => {
            Did(Finish)
        }
        ("minute" | "minutes", "ago") => Earlier,
        ("moment" | "moments" | "seconds", "ago") | ("a", "moment") => Now,
        ("ready" | "available", "at") => Did(Locate),
        ("future", "conversations" | "chats" | "reference") => Noun(Memory),
        ("my", "summary" | "reply" | "draft" | "findings" | "report" | "changes" | "analysis") => Noun(Work),
        ("got", "rid") => Did(Delete),
        ("backed", "up") => Did(Save),
        ("checked" | "ticked" | "crossed" | "polished", "off") | ("taken" | "took" | "takes", "care") => Did(Finish),
        ("you'll" | "will" | "can", "find") => Did(Locate),
        ("now", "in" | "contains" | "includes" | "lives" | "has") | ("waiting" | "sitting" | "ready", "in") => {
            Did(Locate)
        }
        ("make" | "making" | "be", "sure") | ("check", "that") => Maybe,
        ("you", "sent" | "gave" | "wrote") => Here,
        ("to", "memory") | ("my", "memory" | "notes") => Noun(Memory),
        ("my", "search" | "research") => Noun(Web),
        ("my", "apologies" | "mistake" | "end") => Filler,
        ("as", "read" | "unread") => Noun(Mailbox),
        _ => return None,
    })
}

/// Whether `short` is a usual short form of the name `full` that does not simply start it.
pub fn is_nickname(short: &str, full: &str) -> bool {
    const PAIRS: &str = "bob:robert bill:william liz:elizabeth beth:elizabeth mike:michael jim:james tom:thomas dave:david \
        joe:joseph kate:katherine katie:katherine kate:catherine tony:anthony andy:andrew nick:nicholas steve:stephen \
        jake:jacob jack:john meg:margaret maggie:margaret becky:rebecca sue:susan jenny:jennifer rick:richard ted:edward \
        charlie:charles danny:daniel abby:abigail vicky:victoria";
    PAIRS.split(' ').any(|pair| pair.split_once(':') == Some((short, full)))
}
