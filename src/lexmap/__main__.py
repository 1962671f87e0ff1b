import sys

from lexmap.cli import main

sys.exit(main())
