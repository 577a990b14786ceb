#include "tests/runner/node/bare_node.h"

namespace rankdrill {
namespace {

using testing::EndsWith;
using AdminTools = BareNode;
using vgpu::DriverState;

TEST_F(AdminTools, AModuleThatIsInUseStaysLoaded) {
  boot(on_ethernet(1));
  EXPECT_THAT(sh("rmmod nvidia"), EndsWith("Module nvidia is in use by: nvidia_uvm\nexit 1"));
  hold(0);
  EXPECT_THAT(sh("modprobe -r nvidia_uvm"),
              EndsWith("FATAL: Module nvidia_uvm is in use.\nexit 1"));
  release(0);
  EXPECT_THAT(sh("modprobe -r nvidia-uvm && lsmod"), EndsWith("Used by\nexit 0"));
  EXPECT_THAT(sh("nvidia-smi"), AllOf(HasSubstr("couldn't communicate"), EndsWith("exit 9")));
  EXPECT_THAT(sh("modprobe nvidia_peermem"), AllOf(HasSubstr("not found"), EndsWith("exit 1")));
  EXPECT_THAT(sh("modprobe nvidia_drm && lsmod"),
              ContainsRegex("nvidia +[0-9]+  2 nvidia_modeset,nvidia_uvm"));
}

TEST_F(AdminTools, LoadingTheDriverAfreshEndsAMismatch) {
  vgpu::NodeState state = on_infiniband();
  state.driver.has_upgraded_libraries = true;
  boot(state);
  EXPECT_THAT(sh("nvidia-smi"),
              AllOf(HasSubstr("Driver/library version mismatch"), EndsWith("exit 18")));
  EXPECT_THAT(sh("journalctl -k"), HasSubstr("NVRM: API mismatch"));
  EXPECT_THAT(sh("modinfo -F version nvidia"), EndsWith("\n580.82.07\nexit 0"));
  EXPECT_EQ(read_file(sys() / "module/nvidia/version"), "580.65.06\n");

  // The fabric manager has the driver open, and cannot start again before the module is replaced.
  EXPECT_THAT(sh("rmmod nvidia_peermem nvidia_uvm nvidia"),
              EndsWith("Module nvidia is in use\nexit 1"));
  EXPECT_THAT(sh("systemctl restart nvidia-fabricmanager"), EndsWith("exit 1"));
  EXPECT_THAT(sh("rmmod nvidia"), EndsWith("exit 0"));
  EXPECT_FALSE(fs::exists(sys() / "module/nvidia"));
  EXPECT_THAT(sh("modprobe nvidia && systemctl start nvidia-fabricmanager && nvidia-smi"),
              HasSubstr("Driver Version: 580.82.07"));
  EXPECT_EQ(read_file(sys() / "module/nvidia/version"), "580.82.07\n");
  EXPECT_EQ(node->driver.fabric_manager, DriverState::kRunning);

  EXPECT_FALSE(node->driver.has_peer_memory);
  EXPECT_THAT(sh("sudo modprobe nvidia-peermem"), EndsWith("exit 0"));
  EXPECT_TRUE(node->driver.has_peer_memory);
  EXPECT_TRUE(fs::exists(sys() / "module/nvidia_peermem/version"));
}

TEST_F(AdminTools, AStoppedFabricManagerStartsAndOneOfTheWrongReleaseDoesNot) {
  boot(on_infiniband());
  node->driver.fabric_manager = DriverState::kStopped;
  EXPECT_THAT(sh("systemctl is-active nvidia-fabricmanager"), EndsWith("\ninactive\nexit 3"));
  EXPECT_THAT(sh("systemctl start nvidia-fabricmanager.service; systemctl status 'nvidia*'"),
              AllOf(HasSubstr("; disabled;"), HasSubstr("active (running)"), EndsWith("exit 0")));
  EXPECT_THAT(
      sh("systemctl enable --now nvidia-fabricmanager; systemctl is-enabled nvidia-fabricmanager"),
      EndsWith("\nenabled\nexit 0"));

  node->driver.fabric_manager = DriverState::kWrongRelease;
  EXPECT_THAT(sh("systemctl restart nvidia-fabricmanager"),
              AllOf(HasSubstr("Job for"), EndsWith("exit 1")));
  EXPECT_EQ(node->driver.fabric_manager, DriverState::kWrongRelease);
  const auto says_why = HasSubstr("version 580.82.07 don't match with driver version 580.65.06");
  EXPECT_THAT(sh("systemctl status nvidia-fabricmanager"),
              AllOf(HasSubstr("Active: failed"), says_why, EndsWith("exit 3")));
  EXPECT_THAT(sh("journalctl -xeu nvidia-fabricmanager -n 3"),
              AllOf(says_why, Not(HasSubstr("Starting"))));
}

TEST_F(AdminTools, TheSubnetManagerSetsUpAPortThatWaitsForIt) {
  boot(on_infiniband());
  EXPECT_THAT(sh("systemctl stop opensm"), EndsWith("exit 0"));
  node->adapters[0].condition.is_configured = false;
  EXPECT_THAT(sh("systemctl status opensm"),
              AllOf(HasSubstr("inactive (dead)"), EndsWith("exit 3")));
  EXPECT_THAT(sh("systemctl start opensm"), EndsWith("exit 0"));
  EXPECT_TRUE(node->adapters[0].condition.is_configured);

  node->fabric = vgpu::Fabric::kRoce;
  EXPECT_THAT(sh("systemctl start opensm"), EndsWith("Unit opensm.service not found.\nexit 5"));
}

TEST_F(AdminTools, SayThatTheyAreModelledAndRefuseWhatIsNot) {
  boot(on_infiniband());
  for (const char* command :
       {"lsmod -x", "modinfo -F", "modprobe", "rmmod mlx5_ib", "modprobe -r mlx5_core",
        "systemctl reboot", "systemctl start", "systemctl stop sshd", "journalctl --since today",
        "sudo -u root lsmod", "sudo"})
    EXPECT_THAT(sh(command), AllOf(HasSubstr("rankdrill"), Not(EndsWith("exit 0")))) << command;
  EXPECT_EQ(sh("sudo -E A=b /bin/sh -c 'echo $A; exit 7'"), "b\nexit 7");
  EXPECT_EQ(sh("sudo absent"), "sudo: absent: command not found\nexit 1");
}

}  // namespace
}  // namespace rankdrill
