//===- warplint lsp -------------------------------------------------------===//

#include "Cli/Command.h"
#include "Inputs.h"
#include "Server/Server.h"
#include <csignal>
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace warplint {

static Option<bool, Command::Lsp>
    Stdio("stdio", cl::Hidden,
          cl::desc("Accepted because some editors always pass it"));

static Expected<ExitStatus> runLsp() {
  ServerOptions Options{projectRequest()};
  if (Error Bad = lintOptions().moveInto(Options.Lint))
    return Bad;
  // Each further build that has a say in a header's fix delays the diagnostics.
  Options.Lint.MaxOtherBuilds = 2;
  Options.Lint.SearchProject = false;
  if (::isatty(STDIN_FILENO))
    printNote("this is the language server, which an editor starts; "
              "Ctrl-D ends it");

  // Nothing that a library or a child prints may get into the protocol.
  raw_fd_ostream Output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                        /*shouldClose=*/true);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  // An editor that has gone also ends the input, which is an orderly way out.
  std::signal(SIGPIPE, SIG_IGN);
  bool WasShutDown = runLanguageServer(STDIN_FILENO, Output, Options);
  Output.clear_error();
  // The protocol asks for status 1 after an exit without a shutdown.
  return WasShutDown ? ExitClean : ExitFindings;
}

static CommandHandler Lsp(Command::Lsp, "[options] [-- NVCC OR CLANG FLAGS]",
                          "serve an editor over the Language Server Protocol",
                          runLsp);

} // namespace warplint
