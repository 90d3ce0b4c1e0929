from bearing_jax.cli import main

main()
