"""Usage: python main.py SCRIPT [ARGUMENT...]    As `python SCRIPT`, but by way of a fork server.
python main.py --serve                 Is the machine's fork server.
"""

import os
import sys

sys.dont_write_bytecode = True
sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

if sys.argv[1] == "--serve":
    from fork_server.start import server_command

    os.execv(sys.executable, server_command(enters_nodes=True))
else:
    from fork_server.start import main

    main(sys.argv[1:])
