#include <fmt/format.h>

#include "tests/support/cli.h"

namespace rankdrill {
namespace {

// A drill in a real terminal, on a tmux server of this test's own.
class Terminal : public CliTest {
 protected:
  ~Terminal() override { tmux({"kill-server"}); }

  Result tmux(Strings arguments) const {
    arguments.insert(arguments.begin(),
                     {"/usr/bin/tmux", "-u", "-f", "/dev/null", "-S", temp / "tmux"});
    return run_program({arguments});
  }

  void start(const std::string& variables = "", const std::string& options = "") const {
    launch(variables, "--workload built-in " + options);
    ASSERT_TRUE(shows("drill>"));
  }

  void launch(const std::string& variables, const std::string& options) const {
    write_file(temp / "s.toml", sample_scenario());
    tmux({"new-session", "-d", "-x", "120", "-y", "150", "/bin/sh", "-c",
          fmt::format("trap : INT; env -u NO_COLOR {} '{}' drill '{}' {}; echo \"exit $?\"; stty "
                      "-a; sleep 60",
                      variables, command({}).arguments[0], (temp / "s.toml").string(), options)});
  }

  void type(Strings keys) const {
    keys.insert(keys.begin(), "send-keys");
    tmux(keys);
  }

  std::string screen() const { return tmux({"capture-pane", "-p", "-e"}).out; }

  testing::AssertionResult shows(const std::string& text) const {
    if (eventually([&] { return screen().find(text) != std::string::npos; }))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "no '" << text << "' in:\n" << screen();
  }
};

TEST_F(Terminal, OffersToDownloadPyTorchOnce) {
  // Whatever this machine has, no Python on this PATH has PyTorch.
  for (const char* name : {"python3", "torchrun"})
    write_file(temp / name, "#!/bin/sh\nexit 1", 0755);
  const std::string variables = fmt::format("NO_COLOR=1 PATH='{}':$PATH", temp.path().string());
  launch(variables, "");
  ASSERT_TRUE(shows("Download it now? [y/N]"));
  EXPECT_THAT(screen(), ContainsRegex("[0-9.]+ GB"));
  type({"Enter"});
  ASSERT_TRUE(shows("drill>"));
  EXPECT_THAT(screen(), Not(HasSubstr("ended with")));

  launch(variables, "");  // The newest session is the one that is read.
  ASSERT_TRUE(shows("drill>"));
  EXPECT_THAT(screen(), Not(HasSubstr("Download")));
}

TEST_F(Terminal, HasCompletionEditingHistoryAndColour) {
  ASSERT_NO_FATAL_FAILURE(start());
  type({"plo", "Tab", "grad", "Tab", "Enter"});
  EXPECT_TRUE(shows("gradient norm, mean over ranks"));
  type({"nv node1", "C-a", "e"});
  ASSERT_TRUE(shows("drill> env node1"));
  type({"Enter"});
  EXPECT_TRUE(shows("NODE_RANK=1"));
  type({"Up", "BSpace", "0", "Enter"});
  EXPECT_TRUE(shows("NODE_RANK=0"));
  EXPECT_THAT(screen(), HasSubstr("\033[36m"));
}

TEST_F(Terminal, FoldsALargeJobsLinesUntilAskedForThemAll) {
  ASSERT_NO_FATAL_FAILURE(start("NO_COLOR=1", "--nodes 5 --gpus-per-node 1"));
  type({"env", "Enter"});
  ASSERT_TRUE(shows("'env all'"));
  EXPECT_THAT(screen(), ContainsRegex("node.0-4. env +NODE_RANK=.0..4."));
  type({"env all", "Enter"});
  EXPECT_TRUE(shows("NODE_RANK=4"));
}

TEST_F(Terminal, CtrlCEndsTheDrillAndRestoresTheTerminal) {
  ASSERT_NO_FATAL_FAILURE(start("NO_COLOR=1"));
  type({"hal"});
  ASSERT_TRUE(shows("drill> hal"));
  type({"C-c"});
  EXPECT_TRUE(shows("exit 130"));
  EXPECT_TRUE(shows(" icanon"));
  EXPECT_THAT(screen(), Not(HasSubstr("\033[")));
}

TEST_F(Terminal, AShellHasJobControlAndItsRepairCounts) {
  ASSERT_NO_FATAL_FAILURE(start("NO_COLOR=1"));
  type({"shell node1", "Enter"});
  ASSERT_TRUE(shows("node1:~#"));
  type({"sh -c 'echo $((6 * 7))nd; exec sleep 100'", "Enter"});
  ASSERT_TRUE(shows("42nd"));
  type({"C-c"});
  ASSERT_TRUE(shows("^C\nnode1:~#"));
  type({"cp /mnt/archive/* /data; exit", "Enter"});
  ASSERT_TRUE(shows("exit\n\ndrill>"));
  type({"rerun", "Enter"});
  EXPECT_TRUE(shows("Your repair worked"));
}

class TerminalOn : public Terminal, public testing::WithParamInterface<std::string> {};

TEST_P(TerminalOn, ALongPasteWaitsWholeForACommandThatIsBusyPrinting) {
  ASSERT_NO_FATAL_FAILURE(start("NO_COLOR=1", "--cluster " + GetParam()));
  type({"shell node1", "Enter"});
  ASSERT_TRUE(shows("node1:~#"));
  type(
      {"stty -icanon -echo; echo $((6 * 7))nd; read -n 1; seq 200000; "
       "echo got $(head -c 999999 | tr -cd x | wc -c)",
       "Enter"});
  ASSERT_TRUE(shows("42nd"));
  write_file(temp / "paste", std::string(1'000'000, 'x'));
  tmux({"load-buffer", temp / "paste", ";", "paste-buffer"});
  EXPECT_TRUE(shows("got 999999"));
}

INSTANTIATE_TEST_SUITE_P(Clusters, TerminalOn, testing::Values("sandbox", "loopback"),
                         [](const auto& each) { return each.param; });

TEST_F(Terminal, CtrlDEndsTheDrill) {
  ASSERT_NO_FATAL_FAILURE(start());
  type({"C-d"});
  EXPECT_TRUE(shows("exit 0"));
}

}  // namespace
}  // namespace rankdrill
