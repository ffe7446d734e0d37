# The GitHub actions that generated workflows use, each at the commit of a release.
actions/attest: {version: v4.2.2, sha: 1e69f48acb82d1966a394da916b4c1698aa569d6}
actions/cache: {version: v6.1.0, sha: 55cc8345863c7cc4c66a329aec7e433d2d1c52a9}
actions/checkout: {version: v7.0.1, sha: 3d3c42e5aac5ba805825da76410c181273ba90b1}
actions/deploy-pages: {version: v5.0.0, sha: cd2ce8fcbc39b97be8ca5fce6e763baed58fa128}
actions/download-artifact: {version: v8.0.1, sha: 3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c}
actions/setup-java: {version: v5.7.0, sha: b6effb05e454b25005698d916606bdc6ffcbf961}
actions/setup-python: {version: v7.0.0, sha: 5fda3b95a4ea91299a34e894583c3862153e4b97}
actions/upload-artifact: {version: v7.0.1, sha: 043fb46d1a93c77aae656e7c1c64a875d1fc6a0a}
actions/upload-pages-artifact: {version: v5.0.0, sha: fc324d3547104276b827a68afc52ff2a11cc49c9}
