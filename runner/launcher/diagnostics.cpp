#include "runner/launcher/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>

namespace rankdrill {

// Where a host is shared, `ps` and `ss` are kept to the node's own processes.
std::span<const Diagnostic> all_diagnostics() {
  using enum Capability;
  using enum Diagnostic::Trait;
  static const std::vector<Diagnostic> all = {
      {"stacks", "stacks", "where each rank is", {kFlightRecord}},
      {"collectives", "collectives", "each rank's last collectives, lined up", {kFlightRecord}},
      {"stacks", "py-stacks", "where each rank is, by py-spy", {kPyTorch}},
      {"dumps", "dump-flight-recorders", "which ranks have a Flight Recorder dump", {kPyTorch}},
      // Of the table, the last eight rows are kept, and any with a call that is scheduled or
      // started.
      {"collectives",
       "cd {root}/shared/flight-recorder; ls | grep -q . || exec echo No rank has left a dump.; "
       "torchfrtrace . --allow-incomplete-ranks 2>&1 | uniq | head -n 60; "
       "torchfrtrace . -j 2>&1 | (sed -u 's/^/     /; 2q'; nl -w4 -s' ' | tac | "
       "sed '1,8b; /state=s/!d' | tac)",
       "torchfrtrace's report on the ranks' Flight Recorder dumps",
       {kPyTorch},
       kProbe | kOnMasterOnly},
      {"allocator", "memory-summaries", "PyTorch's summary of each rank's GPU memory", {kPyTorch}},
      {"processes", "ps -eo pid,stat,rss,time,comm", "what was running", {kNamespaces}},
      {"processes", "ps -o pid,stat,rss,time,comm -p $(node-pids)", "what was running"},
      {"env", "env", "the job's environment"},
      {"software",
       "cd {root}/workspace; cat requirements.txt; ls -l lib; cksum job.conf *.py; "
       "sed -n '/^exec/,$p' launch.sh",
       "the libraries, script, settings and launch line in use",
       {kInstalledNccl, kPyTorch}},
      {"software",
       "cd {root}/workspace; cat requirements.txt; ls -l lib; cksum job.conf; tail -n 3 launch.sh",
       "the library, settings and launch script in use",
       {kInstalledNccl}},
      {"limits", "ulimit -a; open-files",
       "the job's limits, and the files that each rank has open"},
      {"sockets", "ss -tanp", "TCP sockets, and who holds them", {kNamespaces}},
      {"sockets", "ss -tanp | grep -E \"^State|pid=($(node-pids | tr , '|')),\"",
       "TCP sockets, and who holds them"},
      {"addresses", "ip -brief address", "interfaces and addresses", {kNamespaces}},
      {"addresses", "interfaces", "interfaces and addresses"},
      {"link",
       "ip link show eth0; tc -s qdisc show dev eth0; nstat -asz TcpOutSegs TcpRetransSegs",
       "the state, MTU and queue of eth0, and TCP's retransmissions",
       {kNamespaces}},
      {"link", "shaper", "any limit on the rate at which the node sends"},
      {"firewall", "nft list ruleset", "packet filter rules and their counters", {kNamespaces}},
      {"firewall", "firewall", "the rules for new connections, and their counters"},
      {"files", "ls -l {root}/data {root}/checkpoints", "the data and checkpoint folders"},
      {"disks", "df -h {root}/data {root}/checkpoints /dev/shm", "free space"},
      {"gpus",
       "nvidia-smi; gpu-summary",
       "the GPUs, and who holds their memory",
       {kVirtualGpus},
       kReading},
      {"gpus", "nvidia-smi", "the GPUs, and who holds their memory", {kKnownGpus}, kReading},
      {"gpu-query",
       "nvidia-smi --format=csv --query-gpu=index,clocks.sm,temperature.gpu,power.limit,"
       "clocks_event_reasons.sw_power_cap,clocks_event_reasons.sw_thermal_slowdown,"
       "pcie.link.gen.current,pcie.link.width.current",
       "each GPU's clock, temperature, power limit and PCIe link",
       {kVirtualGpus},
       kReading},
      {"gpu-details",
       "nvidia-smi -q -d ECC,ROW_REMAPPER,PERFORMANCE",
       "each GPU's memory errors, remapped rows and reasons for a low clock",
       {kVirtualGpus},
       kReading},
      {"nvlink",
       "nvidia-smi nvlink -s; nvidia-smi nvlink -e",
       "the state of each NVLink, and its errors",
       {kVirtualGpus, kFabric},
       kReading},
      {"topology",
       "nvidia-smi topo -m",
       "how the GPUs and adapters are connected",
       {kVirtualGpus, kFabric},
       kReading},
      {"driver",
       "lsmod; (cd {root}/sys/module && grep -H . nvidia/version); modinfo nvidia; "
       "systemctl status 'nvidia*' 'opensm*'",
       "the kernel's modules, the driver's version, and its services",
       {kVirtualGpus, kFabric},
       kReading},
      {"ibstat", "ibstat", "each adapter's port: its state and its rate", {kFabric}, kReading},
      {"ibv_devinfo",
       "ibv_devinfo && ibv_devinfo -v | grep -E 'hca_id|GID'",
       "the adapters as verbs sees them, and their GIDs",
       {kFabric},
       kReading},
      {"perfquery",
       "for ca in $(ibstat -l); do perfquery -C $ca -P 1; done",
       "each port's counters, since the node started",
       {kInfiniBand},
       kReading},
      {"counters",
       "(cd {root}/sys/class/infiniband && grep . */ports/1/*counters/*)",
       "each port's counters in /sys",
       {kFabric},
       kReading},
      {"iblinkinfo",
       "iblinkinfo",
       "every link of the fabric",
       {kInfiniBand},
       kReading | kAsksEveryRank},
      {"switches",
       "ibqueryerrors --switch --counters --report-port | sed '/^##/d; s/ .PortXmitPkts.*//'",
       "the traffic through each port of the switches",
       {kInfiniBand},
       kReading | kAsksEveryRank},
      {"master",
       "getent ahostsv4 $MASTER_ADDR | grep STREAM; nc -vzw 1 $MASTER_ADDR $MASTER_PORT",
       "a look-up of MASTER_ADDR, and a call to its port",
       {kNamespaces},
       kProbe},
      {"master",
       "getent ahostsv4 $MASTER_ADDR | grep STREAM; dial $MASTER_ADDR $MASTER_PORT",
       "a look-up of MASTER_ADDR, and a call to its port",
       {},
       kProbe},
      {"ping",
       "ping -qnf -c 200 -w 1 {peer}; ping -qn -c 3 -i 0.01 -W 0.2 -M do -s 8972 {peer}",
       "small packets to the next node, then the largest",
       {kNamespaces},
       kProbe},
      {"ping", "ping -qn -c 1 -W 1 {peer}", "a packet to the next node", {}, kProbe},
      {"ras",
       "ras",
       "NCCL's own report on the job",
       {kInstalledNccl},
       kProbe | kNeedsCommunicator | kAsksEveryRank},
      {"gpu-test", "gpu-test", "a known-answer test of each GPU", {kKnownGpus}, kProbe},
      {"squeue", "squeue --long", "Slurm's queue", {kOwnSlurm}, kOnLoginNode},
      {"sacct",
       "sacct --format=JobID,JobName,Partition,NodeList%20,State,Start,End,Elapsed,Timelimit",
       "the jobs that have ended, and how",
       {kOwnSlurm},
       kOnLoginNode},
      {"scontrol", "scontrol show job", "Slurm's record of each job", {kOwnSlurm}, kOnLoginNode},
      {"sinfo",
       "sinfo --format='%10P %.5D %8T %14N %.13p %M'; sinfo --list-reasons",
       "the partitions, the nodes' states, and why any node is out of service",
       {kOwnSlurm},
       kOnLoginNode},
      {"slurmctld",
       "grep -E 'JobId=|[Nn]odes? node' /var/log/slurm/slurmctld.log",
       "what Slurm's controller has logged about jobs and nodes",
       {kOwnSlurm},
       kOnLoginNode},
      {"squeue",
       "squeue --jobs $SLURM_JOB_ID; squeue --steps --jobs $SLURM_JOB_ID",
       "Slurm's job and its steps",
       {kSlurm},
       kProbe | kOnMasterOnly},
      {"sacct",
       "sacct --jobs $SLURM_JOB_ID",
       "Slurm's accounting of the job",
       {kSlurm},
       kProbe | kOnMasterOnly},
      // The job's other lines hold its command line, its comments and the user's paths.
      {"scontrol",
       "scontrol show job $SLURM_JOB_ID | grep -E '^JobId=|^   (Priority|JobState|Requeue|RunTime|"
       "SubmitTime|StartTime|Partition|NodeList|NumNodes|MinCPUsNode|(Req|Alloc)?TRES|Tres\\w+)='; "
       "scontrol show node $SLURM_JOB_NODELIST",
       "Slurm's record of the job and of its nodes",
       {kSlurm},
       kProbe | kOnMasterOnly},
  };
  return all;
}

std::vector<Diagnostic> diagnostics(Capabilities offers) {
  std::vector<Diagnostic> chosen;
  for (const Diagnostic& each : all_diagnostics()) {
    if (offers.covers(each.needs) && std::ranges::count(chosen, each.name, &Diagnostic::name) == 0)
      chosen.push_back(each);
  }
  return chosen;
}

std::string expand_command(std::string_view command, const CommandValues& values) {
  return fmt::format(fmt::runtime(command), fmt::arg("root", values.root),
                     fmt::arg("peer", values.peer), fmt::arg("port", values.port));
}

}  // namespace rankdrill
