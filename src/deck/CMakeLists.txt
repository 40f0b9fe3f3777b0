tessera_component(deck tessera_model)
