// What is replaced, and what must survive.
#include <rapidcheck.h>

#include "base/unicode.h"
#include "tests/runner/import/scrubbed.h"

namespace rankdrill::importing {
namespace {

TEST(Scrubber, ReplacesEachKindOfPrivateText) {
  const Cases cases = {
      {"tern:91:91 [0] NCCL INFO x\nlost TERN, and tern-ib0",
       "host0:91:91 [0] NCCL INFO x\nlost host0, and host0-ib0"},
      {"  host      : kite.hpc.quillon.com\nimage quillon/base",
       "  host      : host0.site0.example\nimage name0/base"},
      {"HOSTNAME=gpu-017\ndrain gpu-[017-019] and gpu-044",
       "HOSTNAME=host0\ndrain host[0-2] and host3"},
      {"connect to 10.44.8.17<4022> from 10.44.9.3:29500.",
       "connect to 10.0.0.17<4022> from 10.0.1.3:29500."},
      {"peer [::ffff:172.31.4.9]:29500", "peer [::ffff:10.0.0.9]:29500"},
      {"eth0:2a01:4f8:1:2::9<0> fe80::ba59:9fff:fe1a:2b3c%ib0",
       "eth0:2001:db8:1::a000:1<0> fe80::a000:2%ib0"},
      {"link/ether b8:59:9f:1a:2b:3c brd ff:ff:ff:ff:ff:ff",
       "link/ether 02:00:00:00:00:00 brd ff:ff:ff:ff:ff:ff"},
      {"mail j.moreau@quillon.com", "mail user0@site0.example"},
      {"UserId=jmoreau(1001)\n811 jmoreau R", "UserId=user0(1001)\n811 user0 R"},
      {"File \"/home/ana/tern/lib/python3.9/site-packages/peft/lora.py\", line 3",
       "File \"/home/user0/dir0/lib/python3.9/site-packages/peft/lora.py\", line 3"},
      {"open '/mnt/Big Client/patients.csv'", "open '/mnt/dir0/file0.csv'"},
      {R"(in C:\Users\nina\tern\train.py)", R"(in C:\Users\user0\dir0\train.py)"},
      {"read heron/corpus/letters.jsonl", "read dir0/corpus/file0.jsonl"},
      {"GET https://ana:hunter2@git.quillon.com:8443/ml/x?sig=1.",
       "GET https://secret0@host0.site0.example:8443/path0."},
      {"sbatch -A mlr /opt/orca/x\nrun_orca.sh", "sbatch -A name0 /opt/dir0/x\nrun_dir0.sh"},
      {"WORLD INFO DICT: {'wren': [0], 'finch': [0]}",
       "WORLD INFO DICT: {'host0': [0], 'host1': [0]}"},
      {"/tmp/heron-10.44.8.17/x", "/tmp/dir0-10.0.0.17/x"},
      {"s3://heron-data/v2/a.tar", "s3://host0/path0"},
      {"JobName=heron Account=mlr\nheron failed", "JobName=name0 Account=name1\nname0 failed"},
      {"GPU-5b1f0c6e-93d2-47aa-8c11-0d2e6f7a9b34", "GPU-00000000-0000-0000-0000-000000000000"},
      {"DB_PASSWORD=hunter2! APP_KEY=abc\nwith hunter2!",
       "DB_PASSWORD=secret0 APP_KEY=secret1\nwith secret0"},
      {R"({"password": "two words", "api_key": "k"})",
       R"({"password": "secret0", "api_key": "secret1"})"},
      {"Authorization: Bearer plain.and-simple", "Authorization: Bearer secret0"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, ReplacesTheNamesThatSystemToolsPrint) {
  const Cases cases = {
      {"MASTER_ADDR: rook", "MASTER_ADDR: host0"},
      {"  master_addr ........ rook", "  master_addr ........ host0"},
      {"  wandb_project ...... tern-v2", "  wandb_project ...... name0"},
      {"ssh: Could not resolve hostname rook: x", "ssh: Could not resolve hostname word0: x"},
      {"ssh: connect to host rook port 22", "ssh: connect to host word0 port 22"},
      {"Permanently added '[rook-3]:22' (RSA)", "Permanently added '[word0]:22' (RSA)"},
      {"Linux rook 6.2.0-39-generic", "Linux word0 6.2.0-39-generic"},
      {"evicting pod/rook-chief", "evicting pod/word0"},
      {"Failed password for invalid user ines from", "Failed password for invalid user user0 from"},
      {"sudo[41]:     ines : TTY=pts/1", "sudo[41]:     word0 : TTY=pts/1"},
      {"ssh -p 22 ines@rook uptime", "ssh -p 22 user0@host0 uptime"},
      {"docker login -u ines", "docker login -u user0"},
      {"ci.quillon.dev, ci.tern.co, ci.wren.co.uk",
       "host0.site0.example, host0.site1.example, host0.site2.example"},
      {"10.9.8.7 is 10-9-8-7.tern.pod.cluster.local", "10.0.0.7 is 10-0-0-7.site0.example"},
      {"210987654321.dkr.ecr.eu-west-1.amazonaws.com/tern:v1", "number0.site0.example/word0:v1"},
      {"arn:aws:sts::210987654321:assumed-role/Tern", "arn:aws:sts::number0:assumed-role/Word0"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, ReplacesAllOfAPath) {
  const Cases cases = {
      {"/home/ana/deepspeed/projects/tern/train.py",
       "/home/user0/deepspeed/projects/dir0/train.py"},
      {"/home/ana/megatron/tern.py", "/home/user0/megatron/file0.py"},
      {"/home/ana/megatron/core/pipeline_parallel/schedules.py",
       "/home/user0/megatron/core/pipeline_parallel/schedules.py"},
      {"$WORK/tern/run.sh ${HOME}/dev/wren", "$WORK/dir0/run.sh ${HOME}/dev/dir1"},
      {R"(open \\nas4\teams\rhea\notes.txt)", R"(open \\dir0\dir1\dir2\file0.txt)"},
      {R"("\\\\nas4\\teams\\rhea")", R"("\\\\dir0\\dir1\\dir2")"},
      {"D:\\Users\\Ines de Vries\\Blue Tern\\a.py Not Found\nask Vries",
       "D:\\Users\\user0 text0\\text1\\a.py Not Found\nask Word0"},
      {"to /srv/Blue Tern 2 Pilot/wren now", "to /srv/dir0 text0/word0 now"},
      {"/srv/Tern Input/output error", "/srv/dir0 Input/output error"},
      {"/srv/Tern Epoch 1/10", "/srv/dir0 Epoch 1/10"},
      {"  data_path ..... ['0.3', 'tern/a_text', '0.7', 'wren']",
       "  data_path ..... ['0.3', 'dir0/a_text', '0.7', 'dir1']"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, LeavesAWordThatIsANameElsewhere) {
  const Cases cases = {
      {"/data/misaligned/x.bin", "CUDA error: misaligned address"},
      {"/data/attention_mask.pt", "KeyError: 'attention_mask'"},
      {"USER=max", "max_split_size_mb, max memory"},
      {"JobName=overflow", "Gradient overflow"},
      {"HOSTNAME=gpu3", "GPU2 and GPU3"},
      {"HOSTNAME=h017", "NVIDIA H100"},
  };
  for (const auto& [naming, other] : cases) {
    const Strings lines = scrubbed_lines({naming, other});
    EXPECT_NE(lines[0], naming);
    EXPECT_EQ(lines[1], other);
  }
  EXPECT_EQ(scrubbed_text("HOSTNAME=GPU3\nlost GPU3, gpu3"), "HOSTNAME=host0\nlost host0, host0");
}

TEST(Scrubber, LeavesWhatADiagnosisNeeds) {
  for (
      const char* line : {
          "connect to 127.0.0.1<29500>, 172.17.0.1<4022>, 169.254.3.7, [::1]:29500, fe80::1%eth0",
          "init_method=tcp://localhost:29500 or env://",
          "listen on 0.0.0.0:29500 or [::]:29500, netmask 255.255.252.0, (localhost, 29500)",
          "misc/shmutils.cc:72 NCCL WARN Error: failed to extend /dev/shm/nccl-Xk3aQz to 9637892",
          "transport/net_ib.cc:1296 NCCL WARN NET/IB : mlx5_1:1 status=12 via NET/Socket/0",
          "libnccl.so.2: cannot open /usr/lib/x86_64-linux-gnu/libnccl-net.so or /dev/nvidia0",
          "nvidia-curand-cu12==10.3.2.106, cuDNN version 8.9.2.26, libcublas.so.12.1.3.1",
          "  File \"/opt/conda/lib/python3.10/site-packages/torch/nn/parallel/distributed.py\"",
          "raised from ../torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp:1970 in c10::add",
          "_ZN4c10d16ProcessGroupNCCL15watchdogHandlerEv ncclDevKernel_AllReduce_Sum_bf16_RING_LL",
          "cutlass_80_tensorop_bf16_s16816gemm_relu_bf16_256x128_64x3_nn_align8",
          "store->get('0') by key '0' got error; key: /default_pg/0//cuda//0; pad_token=<pad>",
          "See https://pytorch.org/docs/stable/elastic/errors.html, at 10:02:03, PCI:0000:0f:00",
          "USER=root SLURM_JOB_NAME=train HF_TOKEN=None NCCL_IB_PKEY=0x8001 self.net(x) torch.io",
          " 40%|####      | 4/10 [00:04<00:06, 1.0it/s] 812 tokens/s, saved /data/checkpoint-500",
          "TORCH_NCCL_HEARTBEAT_TIMEOUT_SEC=480 PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True",
          "PWD=/root OLDPWD=/tmp SLURM_PWD=/data PAD_TOKEN_ID=50256",
          "TOKEN_DROP_POLICY=probabilities",
          "HF_TOKEN_PATH=/root/token PASSWORD_MIN_LENGTH=12",
          "ssh -o PasswordAuthentication=no -p 22",
          "password authentication failed; api_key missing, HF_TOKEN environment variable not set",
          "Missing key: decoder.scale, unexpected key: stage1.0.conv, eos_token: endoftext",
          "--input-key text --metric_key eval_loss --tokenizer-type GPT2BPETokenizer",
          "  tokenizer_type ...... GPT2BPETokenizer",
          "running on A100-SXM4-80GB, node 8xH100, machine aarch64, running on GPU0",
          "Linux version 5.15.0, could not resolve host name, torch 2.4.dev, corpus.dev, loss.it",
          R"(time per token: 12.5ms, copy_to_host: 3ms, from user space)",
          "7: eth0@if12: <UP> mtu 1500, 127.0.0.1@o2ib:/scratch",
          R"(frame #3: <unknown function> + 0x94ac3 (0x7f3a1c694ac3 in /lib/x86_64-linux-gnu/libc.so.6))",
      })
    EXPECT_EQ(scrubbed_text(line), line);
}

TEST(Scrubber, SeesThroughDisguises) {
  EXPECT_THAT(scrubbed_lines({"HOSTNAME=gpu-017 USER=jmoreau", "gpu\033[1;31m-017\033[0m",
                              R"(jmo\u001b[0mreau)", "jmo\u200dreau\xff",
                              std::string("j\0moreau", 8), R"("a\njmoreau\tin \/home\/ana\/")",
                              "to=ana%40quillon.com", R"(10\u002e44.8.17)"}),
              ElementsAre("HOSTNAME=host0 USER=user0", "host0", "user0", "user0", "user0",
                          R"("a\nuser0\tin /home/user1/")", "to=user1@site0.example", "10.0.0.17"));
}

TEST(Scrubber, ObeysTheTrainer) {
  EXPECT_EQ(scrubbed_text("WatchdogError in /usr/lib/watchdog, USER=ana", {{"watchdog"}, {"ANA"}}),
            "Word0Error in /usr/lib/word0, USER=ana");
  EXPECT_EQ(scrubbed_text("tern-70b is in /srv/tern_old\nprompt: a tern flew by\nTOKEN=tern-9x",
                          {.keep = {"tern"}}),
            "tern-70b is in /srv/tern_dir0\nprompt: text0 tern text1\nTOKEN=secret0");
  EXPECT_EQ(scrubbed_text("USER=ana user", {.hide = {"user"}}), "Word0=user0 word0");
}

TEST(Scrubber, ReplacesWhatItDoesNotKnow) {
  const Cases cases = {
      {"rank 3 lost tern, and then TERN\nrank 4 lost wren",
       "rank 3 lost word0, and then Word0\nrank 4 lost word1"},
      {"TernLoadError: no shard", "Word0Error: no shard"},
      {"rank 0 of Ines Block", "rank 0 of Word0 Word1"},
      {"rank of josé, 田中, jos\\u00e9 or Jos%C3%A9", "rank of word0, word1, secret0 or Word2"},
      {"tried admin123, Master2024 and Memory!Leak#42", "tried word0, Word1 and Word2"},
      {"ACME_THING=falling ACME_LIMIT=12", "Word0=word1 Word2=12"},
      {"got x9Kq2mZ7vB4n/at/12 for rank 1", "got secret0 for rank 1"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, ReplacesAPersonsWritingWhole) {
  for (const char* sentence :
       {"The cat sat on the mat and looked at the window",
        "The server was moved to another building and the team has no access",
        "Dear Ines, the GPU that you ordered ships on Monday"})
    EXPECT_EQ(scrubbed_text(fmt::format("12:00:01 | {}.", sentence)), "12:00:01 | text0.");
  EXPECT_EQ(scrubbed_text("input_ids: tensor([[101, 2023, 2003]])"),
            "input_ids: tensor([[text0]])");
}

TEST(Scrubber, ReplacesTokenIdsWithAllTheirRows) {
  const Cases cases = {
      {"label_ids:\n[-100, -100, 3681]", "label_ids:\n[text0]"},
      {"prompt_token_ids: [9906, 1917], n=1", "prompt_token_ids: [text0], n=1"},
      {"tensor([[ 101, 4937,  102]])", "tensor([[ text0]])"},
      {"got [72, 101, 108, 108, 111]", "got [text0]"},
      {"tensor([[0, 0, 0,\n  0, 914, 4937],\nstep 3 loss 2.5\n  [77, 0,\n  2]], "
       "device='cuda:0')\n7, 8",
       "tensor([[text0,\n  text1],\nstep 3 loss 2.5\n  [text2,\n  text3]], device='cuda:0')\n7, 8"},
      {"[\n  914,\n  4937,\n  77,\n  2\n]", "[\n  text0,\n  text1,\n  text2,\n  text3\n]"},
      {R"({"x": [914, 4937, 77, 2, 650]})", R"({"x": ["text0"]})"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, LeavesTheJobsOwnLists) {
  for (const char* text : {
           "[Rank 0]: Ranks 412, 37, 958, 201, 77 failed to pass monitoredBarrier in 5000 ms",
           "ranks in group 3: [412, 37, 958, 201, 77]",
           "\"ranks\": [\n  412,\n  37,\n  958,\n  201,\n  77\n]",
           "missing [3, 41, 77, 250, 251, 1021], groups [[40, 42, 44], [41, 43, 45]]",
           "CUDA_VISIBLE_DEVICES=3,1,7,0,5,2 cpus: 49,1,97,145,50,2",
           "torch.Size([77, 50257, 197, 3, 49]) and [2, 16, 4097, 4097, 128]",
           "NCCL INFO Channel 00/16 :    0   7  70  69  35  34 101  99  41",
           "NCCL INFO Channel 01/16 : 0 7 70 69 35 34 101 99 41",
           "NCCL INFO Trees [0] 41/77/-1->35->99 [1] 41/-1/-1->35->34",
           "    0    118     34     41     99     57      0   2619   1980",
           "total 118,034,261,249,517 bytes, mask tensor([1, 1, 1, 1, 0, 0])",
       })
    EXPECT_EQ(scrubbed_text(text), text);
}

TEST(Scrubber, TellsANameFromTheSameWord) {
  EXPECT_EQ(scrubbed_text("rank of max, mark; will"), "text0");
  EXPECT_EQ(scrubbed_text("USER=max\nmax 812 python\nmax memory 3, torch.max(x), it will retry"),
            "USER=user0\nuser0 812 python\nmax memory 3, torch.max(x), it will retry");
}

TEST(Scrubber, ReplacesAKnownWordThatIsANameExceptInAnError) {
  EXPECT_THAT(scrubbed_lines({"WANDB_PROJECT=illegal", "(illegal) $ ls",
                              "CUDA error: an illegal memory access was encountered"}),
              ElementsAre("WANDB_PROJECT=name0", "(name0) $ ls",
                          "CUDA error: an illegal memory access was encountered"));
}

TEST(Scrubber, ReplacesNumbersThatMayBeSomebodys) {
  for (const char* number : {"4155550132", "(415) 555-0132", "+49 30 1234 5678", "06 12 34 56 78",
                             "4111 1111 1111 1111", "1961-04-02", "04/02/1961", "2 Apr 1961"})
    EXPECT_EQ(scrubbed_text(fmt::format("saw {};", number)), "saw number0;");
  const Cases cases = {
      {"got 123-45-6789;", "got word0;"},
      {"DOB 2019-04-02", "Word0 number0"},
      {"using token 482913", "using token number0"},
      {"account number 482913", "account number number0"},
      {"location 41.40338, -2.17403", "location number0"},
      {"user_id=48213", "user_id=number0"},
      {"f('482913')", "f('number0')"},
      {R"({"a": 4155550132})", R"({"a": "number0"})"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, LeavesTheFrameworksAndTheSystemsLines) {
  const std::string log = read_file(RANKDRILL_SOURCE_DIR "/tests/data/harmless.log");
  const Strings lines = split_lines(log);
  const Strings scrubbed = scrubbed_lines(lines, {}, {"node0"});
  for (std::size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(scrubbed.at(i), lines[i]);
}

TEST(PlainText, KeepsIndentsAndTheLastStateOfAProgressBar) {
  EXPECT_THAT(plain_lines("    a  b\r"), ElementsAre("    a  b"));
  EXPECT_THAT(plain_lines("1%| | 1/99 [00:01]\r2%| | 2/99 [00:02]\rOSError: x"),
              ElementsAre("2%| | 2/99 [00:02]", "OSError: x"));
}

TEST(Scrubber, TakesAnyBytesAndGivesPrintableText) {
  EXPECT_TRUE(rc::check([] {
    const auto piece = rc::gen::oneOf(
        rc::gen::arbitrary<std::string>(),
        rc::gen::element<std::string>("/", "://", "@", "::", "1.2.3.4", "USER=", "KEY=", "\\n", "é",
                                      "\033[", "HOSTNAME=", "a1[1-2]", "C:\\", "\\u001b", "%2f"));
    std::string line = fmt::format("{}", fmt::join(*rc::gen::container<Strings>(piece), ""));
    std::erase(line, '\n');
    for (const std::string& each : scrubbed_lines({line})) RC_ASSERT(each == printable(each));
  }));
}

}  // namespace
}  // namespace rankdrill::importing
