title: A panel of ten features on the wide collection
datasets: [wide]
methods: [panel-10]
