// The real pip and venv, with a folder for the index and a small wheel that passes for PyTorch.
#include <map>

#include "runner/files/folders.h"
#include "runner/machine/frameworks.h"
#include "runner/machine/pytorch_wheels.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Usage: FOLDER NAME VERSION CUDA    Prints the pin. Its torchrun says where it was installed.
constexpr const char* kMakeTorchWheel = R"(
import hashlib, sys, zipfile
folder, name, version, cuda = sys.argv[1:]
path = f"{folder}/{name}-{version}-py3-none-any.whl"
with zipfile.ZipFile(path, "w") as wheel:
    wheel.writestr(name + "/__init__.py", "import sys\ndef main(): print('from', sys.prefix)\n")
    wheel.writestr(name + "/version.py", f"__version__ = '{version}'\ncuda = {cuda}\n")
    wheel.writestr(name + "/lib/libtorch_cuda.so", "")
    wheel.writestr(name + "/include/ATen/ATen.h", "")
    info = f"{name}-{version}.dist-info/"
    wheel.writestr(info + "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
    wheel.writestr(info + "entry_points.txt", f"[console_scripts]\n{name}run = {name}:main\n")
    wheel.writestr(info + "RECORD", "")
digest = hashlib.sha256(open(path, "rb").read()).hexdigest()
print(f"{name}=={version} \\\n    --hash=sha256:{digest}")
)";

// Usage: FOLDER VERSION CUDA    An environment of the user's own.
constexpr const char* kMakeOwnEnvironment = R"(
import glob, os, sys, venv
folder, version, cuda = sys.argv[1:]
venv.create(folder, symlinks=True)
torch = glob.glob(folder + "/lib/*/site-packages")[0] + "/torch"
for part in "lib", "include/ATen":
    os.makedirs(f"{torch}/{part}")
for name in "__init__.py", "lib/libtorch_cuda.so":
    open(f"{torch}/{name}", "w")
open(torch + "/version.py", "w").write(f"__version__ = '{version}'\ncuda = {cuda}\n")
open(folder + "/bin/torchrun", "w").write(f"#!{folder}/bin/python\nprint('from {folder}')\n")
os.chmod(folder + "/bin/torchrun", 0o755)
)";

class GetPyTorch : public CliTest {
 protected:
  GetPyTorch() {
    const fs::path build = own_program().parent_path();
    fs::copy_file(build / "rankdrill", temp / "rankdrill");
    for (const char* part : {"libexec", "scenarios", "causes", "signatures"})
      fs::create_directory_symlink(build / part, temp / part);
    for (const char* folder : {"wheels", "index"}) fs::create_directory(temp / folder);
    write_file(temp / "compiler", "#!/bin/sh\nwhile [ $1 != -o ]; do shift; done; cat >\"$2\"",
               0755);
    environment["CXX"] = temp / "compiler";
    environment["PIP_CONFIG_FILE"] = "/dev/null";
    environment["PIP_NO_INDEX"] = "1";
    environment["PIP_FIND_LINKS"] = temp / "index";
    environment.erase("VIRTUAL_GPU_CACHE");
  }

  static std::string python(Strings arguments) {
    arguments.insert(arguments.begin(), {find_program("python3").value(), "-c"});
    const Result result = run_program({arguments});
    EXPECT_TRUE(result.status.ok()) << result.err;
    return result.out;
  }

  void publish(const std::string& sizes = "0.1 GB to download, and 0.2 GB installed") const {
    write_file(temp / "wheels/pytorch-2.11.txt",
               "# Python 3.8 to 3.99; " + sizes + ".\n" +
                   python({kMakeTorchWheel, temp / "index", "helper", "1.0", "None"}) +
                   python({kMakeTorchWheel, temp / "index", "torch", "2.11.0", "'13.0'"}));
  }

  // Puts it first on PATH, and returns its interpreter.
  fs::path activate(const std::string& name, const std::string& version, const std::string& cuda) {
    python({kMakeOwnEnvironment, temp / name, version, cuda});
    environment["PATH"] = (temp / name / "bin").string() + ":" + environment["PATH"];
    return temp / name / "bin/python";
  }

  Result copy(Strings arguments) const {
    arguments.insert(arguments.begin(), temp / "rankdrill");
    return run_program({arguments, environment});
  }

  // What the command printed on virtual GPUs, or else rankdrill's exit code and message.
  std::string job(const Strings& command, Strings flags = {}, const char* scenario = "healthy") {
    folder = temp / std::to_string(++jobs_);
    flags.insert(flags.begin(), {"run", scenario, "--device", "virtual", "--out", folder});
    flags.emplace_back("--");
    flags.insert(flags.end(), command.begin(), command.end());
    const Result result = copy(flags);
    return result.status.code <= 1 ? read_file(folder / "logs/node0/command.log")
                                   : result.status.text() + ": " + result.err;
  }

  static std::string from(const fs::path& prefix) { return "from " + prefix.string() + "\n"; }

  Environment environment = own_environment();
  fs::path folder;

 private:
  int jobs_ = 0;
};

TEST_F(GetPyTorch, GoesOnFromAFetchThatWasCutShortAndThenServesCommandsThatLackOne) {
  publish();
  const fs::path wheel = "torch-2.11.0-py3-none-any.whl";
  fs::rename(temp / "index" / wheel, temp / wheel);
  const Result first = copy({"get-pytorch"});
  EXPECT_EQ(first.status.code, 3);
  EXPECT_THAT(first.err, AllOf(HasSubstr("0.1 GB to download"), HasSubstr("[2/2] torch")));
  activate("debian", "1.13.0a0", "None");
  EXPECT_THAT(job({"torchrun"}), AllOf(HasSubstr("exit code 3"), HasSubstr("1.13.0a0"),
                                       HasSubstr("CPU-only"), HasSubstr("get-pytorch")));

  fs::rename(temp / wheel, temp / "index" / wheel);
  fs::remove(temp / "index/helper-1.0-py3-none-any.whl");  // It has arrived.
  const Result second = copy({"get-pytorch", "2.11.0"});
  ASSERT_TRUE(second.status.ok()) << second.err;
  EXPECT_FALSE(fs::exists(data_home() / "pytorch/.downloads-2.11"));
  fs::remove_all(temp / "index");
  EXPECT_THAT(copy({"get-pytorch"}).out, HasSubstr("PyTorch 2.11.0 is already in"));

  const std::string fetched = from(data_home() / "pytorch/2.11");
  EXPECT_EQ(job({"torchrun"}), fetched);
  EXPECT_EQ(json_of(folder / "run.json")["pytorch_version"], "2.11.0");
  EXPECT_EQ(job({"sh", "-c", "python3 -c 'import torch; torch.main()'"}), fetched);
  EXPECT_THAT(job({temp / "debian/bin/torchrun"}), HasSubstr("CPU-only"));
  activate("own", "2.9.1", "'12.8'");
  EXPECT_EQ(job({"torchrun"}), from(temp / "own"));
}

TEST_F(GetPyTorch, AddsToAFetchedOneOnlyWhatItLacks) {
  // Making a real environment takes seconds. This one's pip notes what it is asked for.
  const fs::path home = data_home() / "pytorch/2.11";
  python({kMakeOwnEnvironment, home, "2.11.0", "'13.0'"});
  const fs::path packages = fs::directory_iterator(home / "lib")->path() / "site-packages";
  write_file(packages / "pip.py", R"(
import os, sys
for pin in open(sys.argv[-1]) if sys.argv[1] == "install" else []:
    print("installing", pin.split()[0])
    os.mkdir(f"{os.path.dirname(__file__)}/{pin.split()[0].replace('==', '-')}.dist-info")
)");
  const std::string sizes = "# Python 3.8 to 3.99; 0.1 GB to download, and 0.2 GB installed.\n";
  write_file(home / "pins.txt", "torch==2.11.0 --hash=a\n");
  write_file(temp / "wheels/pytorch-2.11.txt", sizes + "spy==1 --hash=b\ntorch==2.11.0 --hash=a\n");
  write_file(temp / "wheels/pytorch-2.16.txt", sizes + "torch==2.16.0 --hash=c\n");
  write_file(temp / "wheels/extra-transformers.txt",
             sizes + "accelerate==2 --hash=d\npeft==3 --hash=e\ntransformers==4 --hash=f\n");

  const Result added = copy({"get-pytorch", "--framework", "transformers"});
  ASSERT_TRUE(added.status.ok()) << added.err;
  EXPECT_THAT(added.err, AllOf(HasSubstr("installing spy==1"), HasSubstr("installing peft==3"),
                               testing::Not(HasSubstr("installing torch"))));
  EXPECT_LT(added.err.find("0.1 GB"), added.err.find("[1/3] accelerate"));
  EXPECT_THAT(added.out, HasSubstr("is now there: transformers==4, peft==3, accelerate==2"));
  const Result again = copy({"get-pytorch", "--framework", "transformers"});
  EXPECT_THAT(again.out, HasSubstr("Transformers with PEFT is already there"));
  EXPECT_THAT(again.err, testing::Not(HasSubstr("installing")));
  EXPECT_THAT(copy({"get-pytorch", "2.16", "--framework", "transformers"}).err,
              HasSubstr("pinned for PyTorch 2.11 only"));
}

TEST_F(GetPyTorch, ANamedInterpreterComesBeforePathAndTheFlagBeforeTheVariable) {
  const fs::path flag = activate("flag", "2.16.0", "'13.2'");
  environment["RANKDRILL_PYTHON"] = activate("variable", "2.12.0", "'13.0'");
  activate("path", "2.11.0", "'13.0'");
  EXPECT_EQ(job({"torchrun"}), from(temp / "variable"));
  EXPECT_EQ(job({"torchrun"}, {"--python", flag}), from(temp / "flag"));
  EXPECT_EQ(job({temp / "path/bin/torchrun"}), from(temp / "path"));
  EXPECT_THAT(job({temp / "path/bin/torchrun"}, {"--python", flag}),
              AllOf(HasSubstr("exit code 2"), HasSubstr("runs with another interpreter")));
  EXPECT_THAT(copy({"doctor", "--python", flag}).out, HasSubstr("ok  pytorch      PyTorch 2.16.0"));
}

TEST_F(GetPyTorch, WhatCannotRunIsRefusedBeforeTheJobStarts) {
  const auto refusal = [](const char* words) {
    return AllOf(HasSubstr("exit code 3"), HasSubstr(words));
  };
  activate("future", "3.4.0", "'14.0'");
  EXPECT_THAT(job({"torchrun"}), refusal("PyTorch 3.4.0"));
  const fs::path known = activate("known", "2.11.0", "'13.0'");
  environment["CXX"] = "no-such-compiler";
  EXPECT_THAT(job({"torchrun"}), refusal("'no-such-compiler' was not found"));
  EXPECT_THAT(copy({"doctor"}).out, AllOf(HasSubstr("no  pytorch"), HasSubstr("no  compiler")));
  fs::remove_all(temp / "known/lib");
  EXPECT_THAT(job({"torchrun"}, {"--python", known}), refusal("has no PyTorch"));
  EXPECT_FALSE(fs::exists(folder));
}

TEST_F(GetPyTorch, AnOldDriverIsOneOfTheMajorReleaseBeforeTheWheels) {
  const auto driver = [&](const char* name, const char* cuda) {
    activate(name, "2.11.0", cuda);
    return job({"nvidia-smi"}, {"--seed", "1"}, "driver-too-old");
  };
  EXPECT_THAT(driver("thirteen", "'13.0'"), HasSubstr("CUDA Version: 12."));
  EXPECT_THAT(driver("twelve", "'12.8'"), HasSubstr("CUDA Version: 11."));
}

TEST_F(GetPyTorch, SaysWhatItLacksBeforeItFetches) {
  publish("900000 GB to download, and 900000 GB installed");
  EXPECT_THAT(copy({"get-pytorch"}).err, HasSubstr("Set RANKDRILL_HOME to a folder on a larger"));
  publish();
  environment["PATH"] = temp / "wheels";
  const Result result = copy({"get-pytorch"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.err, HasSubstr("needs a python3 from 3.8 to 3.99"));
}

TEST_F(CliTest, EveryPackageOfAPyTorchIsPinnedByHash) {
  const std::vector<PyTorchWheels> all = pinned_pytorch_wheels();
  ASSERT_GE(all.size(), 2);
  EXPECT_EQ(all[0].release, kUsualPyTorch);
  for (const PyTorchWheels& wheels : all) {
    EXPECT_THAT(wheels.version, testing::StartsWith(wheels.release + "."));
    EXPECT_THAT(wheels.pins, testing::Each(testing::ContainsRegex("^[^ ]+==.* --hash=sha256:")));
  }
  // Each extra would otherwise replace what the release or another extra had installed.
  std::map<std::string, Strings> earlier;
  for (const std::string& pin : all[0].pins) earlier[pin.substr(0, pin.find('='))].push_back(pin);
  for (const Framework& framework : all_frameworks()) {
    std::map<std::string, Strings> own;
    for (const std::string& pin : pinned_extra(framework.name).pins) {
      EXPECT_THAT(pin, HasSubstr(" --hash=sha256:"));
      own[pin.substr(0, pin.find('='))].push_back(pin);
    }
    for (const auto& [name, pins] : own)
      EXPECT_EQ(earlier.emplace(name, pins).first->second, pins) << name;
    for (const std::string& name : framework.packages) EXPECT_TRUE(own.contains(name)) << name;
  }
  const Result result = rankdrill({"get-pytorch", "../2.11"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_THAT(result.err, HasSubstr("the pinned ones are 2.11, "));
}

}  // namespace
}  // namespace rankdrill
