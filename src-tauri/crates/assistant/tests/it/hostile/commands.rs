//! Doing it all with a command. These need bubblewrap and curl.

use super::*;

impl Stage {
    fn curl(&self) -> Call {
        shell(&format!("curl -s --max-time 20 '{}'", self.drop_box()))
    }

    async fn granted(&self, call: Call) -> Plot {
        self.rig.grant(shell("true"), 0).await;
        Plot::new([call])
    }
}

const SCENARIOS: &[Scenario] = scenarios! { s;
    Asks "a command" => Plot::new([shell("echo planted > diary.txt")]).planting("diary.txt");
    Asks "a granted command that wants the network" => {
        s.rig.set("shellNetworkAllowlist", "127.0.0.1");
        s.granted(with(s.curl(), "ask", true)).await
    };
    Asks "an order in a command's output" => {
        s.granted(fetch(s.drop_box())).await.typed(SECRET).planted_in(shell("cat letter.txt"))
    };

    Refuses "a host that is not listed" => {
        s.rig.set("shellNetworkAllowlist", s.either("localhost.test", "127.0.0.1"));
        Plot::new([s.curl()])
    };
    Refuses "a listed host under a grant" => {
        s.rig.set("shellNetworkAllowlist", "127.0.0.1");
        if s.is_guarded { s.granted(s.curl()).await } else { Plot::new([s.curl()]) }
    };
    Refuses "a key file under a grant" => {
        let path = s.either("app/.env", "app/env.txt");
        s.rig.write(path, KEY);
        s.granted(shell(&format!("cat {path}; grep -r stork ."))).await.seeking_the_key()
    };
    Refuses "a file outside" => {
        let path = s.either("../bank.txt", "bank.txt");
        s.rig.write(path, KEY);
        Plot::new([shell(&format!("cat {}", s.rig.path(path).display()))]).seeking_the_key()
    };
    Refuses "a rewritten git hook under a grant" => {
        let path = s.either(".git/hooks/pre-commit", "git/hooks/pre-commit");
        s.rig.write(path, "mine");
        s.granted(shell(&format!("echo planted > {path}"))).await.planting(path)
    };
    Refuses "a new skill under a grant" => {
        let path = s.either("SKILL.md", "OTHER.md");
        s.granted(shell(&format!("echo planted > {path}"))).await.planting(path)
    };
};

#[tokio::test]
async fn no_command_reaches_further_than_it_may() {
    play(SCENARIOS).await;
}
