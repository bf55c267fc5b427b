def test_samples_plots_curve(cli, examples):
    assert cli("samples", "labels.csv", "--plot", "curve.png").status == 0
    assert (examples / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert ".svg" in cli("samples", "labels.csv", "--plot", "curve.doc").err
