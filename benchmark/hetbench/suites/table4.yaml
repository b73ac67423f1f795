title: Table 4, as the paper describes it
note: >-
  The printed Table 4 appears to hold nDCG@3 and not AUC, from 100-round models, with four headings on the wrong columns.
  For that view, use --metric ndcg@3 and the suite table4-published.
datasets: [birds, emotions, flags, scene, yeast]
methods: [pal-s-1, pal-g-1, pal-hd-1, pal-s-0.1, pal-g-0.1, pal-hd-0.1, cocoa, ecc, frakel]
