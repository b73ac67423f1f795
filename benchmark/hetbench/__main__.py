from hetbench.cli.main import main

main(prog_name="hetbench")
