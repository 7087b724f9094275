<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
    <sentence ID="1">
        <text>The baker bought flour from the miller .</text>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="15" start="10" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="8" start="0" name="Buyer"/>
                <label end="21" start="17" name="Goods"/>
                <label end="37" start="23" name="Seller"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="2">
        <text>Ines gave the keys to a neighbour .</text>
        <annotationSet luName="give.v" frameName="Giving" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="8" start="5" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Donor"/>
                <label end="17" start="10" name="Theme"/>
                <label end="32" start="19" name="Recipient"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="3">
        <text>We sent a parcel to Oslo on Monday .</text>
        <annotationSet luName="send.v" frameName="Sending" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="6" start="3" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="1" start="0" name="Sender"/>
                <label end="15" start="8" name="Theme"/>
                <label end="23" start="17" name="Recipient"/>
                <label end="33" start="25" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="4">
        <text>The bridge was built by the villagers .</text>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="19" start="15" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="9" start="0" name="Created_entity"/>
                <label end="36" start="21" name="Agent"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="5">
        <text>The children wanted to build a raft .</text>
        <annotationSet luName="want.v" frameName="Desiring" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="13" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="11" start="0" name="Experiencer"/>
                <label end="34" start="20" name="Event"/>
            </layer>
        </annotationSet>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="27" start="23" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="11" start="0" name="Agent"/>
                <label end="34" start="29" name="Created_entity"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="6">
        <text>She will send the maps tomorrow .</text>
        <annotationSet luName="send.v" frameName="Sending" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="12" start="9" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="2" start="0" name="Sender"/>
                <label end="21" start="14" name="Theme"/>
                <label end="30" start="23" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="7">
        <text>The shepherd walked slowly to the river .</text>
        <annotationSet luName="walk.v" frameName="Self_motion" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="13" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="11" start="0" name="Self_mover"/>
                <label end="25" start="20" name="Manner"/>
                <label end="38" start="27" name="Goal"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="8">
        <text>Omar gave the cook a new knife .</text>
        <annotationSet luName="give.v" frameName="Giving" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="8" start="5" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Donor"/>
                <label end="17" start="10" name="Recipient"/>
                <label end="29" start="19" name="Theme"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="9">
        <text>The old boat was bought by a teacher on Friday .</text>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="22" start="17" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="11" start="0" name="Goods"/>
                <label end="35" start="24" name="Buyer"/>
                <label end="45" start="37" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="10">
        <text>The woman who built the mill bought a horse .</text>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="14" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="8" start="0" name="Agent"/>
                <label end="27" start="20" name="Created_entity"/>
            </layer>
        </annotationSet>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="34" start="29" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="27" start="0" name="Buyer"/>
                <label end="42" start="36" name="Goods"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="11">
        <text>They would not give the reasons .</text>
        <annotationSet luName="give.v" frameName="Giving" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="15" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Donor"/>
                <label end="30" start="20" name="Theme"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="12">
        <text>The monks built a long wall in the valley .</text>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="14" start="10" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="8" start="0" name="Agent"/>
                <label end="26" start="16" name="Created_entity"/>
                <label end="40" start="28" name="Place"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="13">
        <text>He wanted to buy a red kite from us .</text>
        <annotationSet luName="want.v" frameName="Desiring" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="8" start="3" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="1" start="0" name="Experiencer"/>
                <label end="34" start="10" name="Event"/>
            </layer>
        </annotationSet>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="15" start="13" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="1" start="0" name="Buyer"/>
                <label end="26" start="17" name="Goods"/>
                <label end="34" start="28" name="Seller"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="14">
        <text>The letters were sent to the mayor yesterday .</text>
        <annotationSet luName="send.v" frameName="Sending" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="20" start="17" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="10" start="0" name="Theme"/>
                <label end="33" start="22" name="Recipient"/>
                <label end="43" start="35" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="15">
        <text>The guests walked to the harbour on Sunday .</text>
        <annotationSet luName="walk.v" frameName="Self_motion" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="16" start="11" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="9" start="0" name="Self_mover"/>
                <label end="31" start="18" name="Goal"/>
                <label end="41" start="33" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="16">
        <text>A sailor bought rope in the market .</text>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="14" start="9" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="7" start="0" name="Buyer"/>
                <label end="19" start="16" name="Goods"/>
                <label end="33" start="21" name="Place"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="17">
        <text>The boy who sent the card walked to the school .</text>
        <annotationSet luName="send.v" frameName="Sending" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="15" start="12" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="6" start="0" name="Sender"/>
                <label end="24" start="17" name="Theme"/>
            </layer>
        </annotationSet>
        <annotationSet luName="walk.v" frameName="Self_motion" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="31" start="26" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="24" start="0" name="Self_mover"/>
                <label end="45" start="33" name="Goal"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="18">
        <text>We can not build a roof quickly .</text>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="15" start="11" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="1" start="0" name="Agent"/>
                <label end="22" start="17" name="Created_entity"/>
                <label end="30" start="24" name="Manner"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="19">
        <text>A small prize was given to the winner by the judges .</text>
        <annotationSet luName="give.v" frameName="Giving" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="22" start="18" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="12" start="0" name="Theme"/>
                <label end="36" start="24" name="Recipient"/>
                <label end="50" start="38" name="Donor"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="20">
        <text>Mira wanted to give the seeds to the gardener .</text>
        <annotationSet luName="want.v" frameName="Desiring" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="10" start="5" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Experiencer"/>
                <label end="44" start="12" name="Event"/>
            </layer>
        </annotationSet>
        <annotationSet luName="give.v" frameName="Giving" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="15" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Donor"/>
                <label end="28" start="20" name="Theme"/>
                <label end="44" start="30" name="Recipient"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="21">
        <text>The clerk sent him the bill .</text>
        <annotationSet luName="send.v" frameName="Sending" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="13" start="10" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="8" start="0" name="Sender"/>
                <label end="17" start="15" name="Recipient"/>
                <label end="26" start="19" name="Theme"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="22">
        <text>The farmers will buy a tractor tomorrow .</text>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="19" start="17" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="10" start="0" name="Buyer"/>
                <label end="29" start="21" name="Goods"/>
                <label end="38" start="31" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="23">
        <text>They wanted to walk to the lake .</text>
        <annotationSet luName="want.v" frameName="Desiring" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="10" start="5" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Experiencer"/>
                <label end="30" start="12" name="Event"/>
            </layer>
        </annotationSet>
        <annotationSet luName="walk.v" frameName="Self_motion" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="15" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Self_mover"/>
                <label end="30" start="20" name="Goal"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="24">
        <text>She built the shelves slowly in the garden .</text>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="8" start="4" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="2" start="0" name="Agent"/>
                <label end="20" start="10" name="Created_entity"/>
                <label end="27" start="22" name="Manner"/>
                <label end="41" start="29" name="Place"/>
            </layer>
        </annotationSet>
    </sentence>
</fullTextAnnotation>
